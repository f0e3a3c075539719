package io.rma4j.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.transport.Transport;
import io.rma4j.transport.contract.Ranks;
import io.rma4j.transport.contract.Recorder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class KilledPeerTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKilledProcessIsReportedAfterItsFrameAndLeavesNoFile(boolean nameless, @TempDir Path folder)
            throws IOException {
        int credentials = nameless ? ProcFiles.credentials() : ProcFiles.UNREACHABLE;
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        KilledPeerTest.class.getName(),
                        folder.toString(),
                        Integer.toString(credentials))
                .start();
        Transport transport = open(0, folder.toString(), credentials);
        try {
            if (credentials != ProcFiles.UNREACHABLE) {
                assertThat(folder.toFile().list((_, name) -> name.contains("-" + pid() + "-")))
                        .as("files while waiting for a peer")
                        .isEmpty();
            }
            join(transport, 0, child.getInputStream(), child.getOutputStream());
            Recorder recorder = new Recorder();
            transport.monitor(1);
            transport.tick();
            transport.poll(recorder);
            assertThat(recorder.losses()).isEmpty();

            child.destroyForcibly();
            while (recorder.losses().isEmpty()) {
                transport.tick();
                transport.poll(recorder);
                Thread.onSpinWait();
            }
            assertThat(recorder.losses())
                    .containsExactly(new Recorder.Loss(1, "its process ended without closing the job", 1));
            assertThat(folder).isEmptyDirectory();
        } finally {
            child.destroyForcibly();
            transport.close(false);
        }
    }

    private static long pid() {
        return ProcessHandle.current().pid();
    }

    private static Transport open(int rank, String folder, int credentials) throws IOException {
        return new ShmTransport(new Ranks.Context(rank, 2, 1, Map.of("rma.shm.dir", folder)), credentials);
    }

    /** Starts a transport, and sends one frame, in step with the process at the other end of the streams. */
    private static void join(Transport transport, int rank, InputStream in, OutputStream out) throws IOException {
        byte[] theirs = swap(transport.address(), in, out);
        transport.connect(List.of(theirs, theirs));
        swap(new byte[1], in, out);
        transport.start();
        MemorySegment frame = MemorySegment.ofArray(new byte[8]);
        transport.offer(1 - rank, frame, 8, frame, 0, 0);
        swap(new byte[1], in, out);
    }

    private static byte[] swap(byte[] ours, InputStream in, OutputStream out) throws IOException {
        out.write(ours);
        out.flush();
        return in.readNBytes(ours.length);
    }

    /** The rank that is killed. */
    public static void main(String[] args) throws IOException {
        join(open(1, args[0], Integer.parseInt(args[1])), 1, System.in, System.out);
        System.in.readAllBytes();
    }
}
