package io.rma4j.internal.bootstrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import io.rma4j.RankFailedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;

/**
 * Plays a broken peer to each PMI client, to the server, and to both sides of the handshake that guards a root address.
 * The input may follow any part of a good conversation, so that short runs reach the later states too.
 */
public final class PmiFuzzer {
    private static final String PMI1 = """
            cmd=set size=1
            cmd=set rank=0
            cmd=set debug=0
            cmd=response_to_init rc=0
            cmd=maxes keylen_max=64 vallen_max=256
            cmd=my_kvsname kvsname=n
            cmd=put_result rc=0
            cmd=barrier_out
            cmd=get_result rc=0 value=AAAA.
            """;
    private static final String PMI2 = "cmd=response_to_init rc=0\n"
            + "36    cmd=fullinit-response;rank=0;size=1;"
            + "    31cmd=job-getid-response;jobid=j;"
            + "21    cmd=kvs-put-response;"
            + "23    cmd=kvs-fence-response;"
            + "33    cmd=kvs-get-response;value=AAAA.;";
    private static final String REQUESTS = """
            cmd=init pmi_version=1
            cmd=put key=k value=v
            cmd=barrier_in
            cmd=get key=k
            cmd=abort exitcode=1 message=a%20b
            """;

    private PmiFuzzer() {}

    public static void fuzzerTestOneInput(FuzzedDataProvider input) {
        try {
            switch (input.consumeInt(0, 5)) {
                case 0 -> gather(Pmi1Client.acknowledged(link(PMI1, input), new Pmi1Client.Server("theirs", false)));
                case 1 -> gather(Pmi1Client.acknowledged(link(PMI1, input), new Pmi1Client.Server("ours", true)));
                case 2 -> gather(new Pmi2Client(link(PMI2, input), "0", 0));
                case 3 -> serve(link(REQUESTS, input));
                case 4 -> {
                    new PmiHandshake("secret")
                            .asServer(link("cmd=hello version=1 nonce=a\ncmd=proof proof=0\n", input));
                    throw new AssertionError("a caller was admitted without the secret");
                }
                default -> {
                    new PmiHandshake("secret").asCaller(link("cmd=challenge nonce=b\ncmd=proof proof=0\n", input));
                    throw new AssertionError("a server was trusted without the secret");
                }
            }
        } catch (IOException | RankFailedException _) {
            // The only ways in which a peer may make these fail.
        }
    }

    private static PmiConnection link(String good, FuzzedDataProvider input) {
        String text = good.substring(0, input.consumeInt(0, good.length()))
                + new String(input.consumeRemainingAsBytes(), ISO_8859_1);
        return new PmiConnection(
                new ByteArrayInputStream(text.getBytes(ISO_8859_1)), OutputStream.nullOutputStream(), () -> {});
    }

    private static void gather(KeyValueStore store) throws IOException {
        new KeyValueBootstrap(store, Duration.ofMinutes(1), null).allGather(new byte[3]);
    }

    private static void serve(PmiConnection link) throws IOException {
        JobStore exchange = new JobStore(1);
        while (true) {
            PmiServer.answer(link.readLine(), 0, exchange, link, new PmiServer.Listener() {});
        }
    }
}
