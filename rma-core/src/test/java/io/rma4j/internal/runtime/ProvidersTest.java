package io.rma4j.internal.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No transport module is on the class path of these tests. */
class ProvidersTest {
    @ParameterizedTest
    @CsvSource({
        "shm, io.rma4j:rma-transport-shm",
        "tcp, io.rma4j:rma-transport-netty",
        "ucx, io.rma4j:rma-transport-ucx",
        "'shm,ucx', io.rma4j:rma-transport-shm",
        "pigeon, 'shm, tcp, ucx'",
        "'', 'shm, tcp, ucx'"
    })
    void aMissingTransportNamesWhatToAddAndTheServiceFiles(String choice, String advice) {
        assertThatThrownBy(() -> new Providers().checkName(choice))
                .hasMessageContainingAll(advice, "META-INF/services");
    }
}
