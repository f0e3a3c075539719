package io.rma4j.transport.netty;

import static io.rma4j.transport.contract.TransportContract.frame;
import static org.assertj.core.api.Assertions.assertThat;

import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HmacSha256Test {
    @ParameterizedTest
    @ValueSource(ints = {1, 32, 63, 64, 65, 200})
    void everyLengthOfMessageIsSignedAsTheJdkSignsIt(int keyBytes) throws Exception {
        byte[] key = frame(keyBytes, keyBytes);
        Mac jdk = Mac.getInstance("HmacSHA256");
        jdk.init(new SecretKeySpec(key, jdk.getAlgorithm()));
        HmacSha256 ours = new HmacSha256(key);
        for (int length = 0; length < 300; length++) {
            byte[] message = frame(length, length);
            assertThat(ours.sign(message)).as("%d bytes", length).isEqualTo(jdk.doFinal(message));
        }
    }
}
