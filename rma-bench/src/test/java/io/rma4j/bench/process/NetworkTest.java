package io.rma4j.bench.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Window;
import io.rma4j.bench.process.Programs.Report;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Calls that reach the wrong listener, or come from the wrong caller. */
@EnabledOnOs(OS.LINUX)
class NetworkTest {
    private static final List<String> TCP = List.of("-Drma.transport=tcp", "-Drma.tcp.connect.timeout=1s");
    private static final List<String> UNHARMED = List.of("ready", "reads 2", "ready", "reads 2");

    /** Runs an epoch, waits for a line at rank 0, and runs another. */
    static final class Patient {
        void main() {
            Programs.run(world -> {
                try (Window window = Programs.window(world, "allocate")) {
                    Programs.addEverywhere(world, window);
                    IO.println("ready");
                    if (world.rank() == 0) {
                        IO.readln();
                    }
                    IO.println("reads " + Programs.addEverywhere(world, window));
                }
            });
        }
    }

    @Test
    void strangersAtThePortsOfAJobAreDroppedAndItGoesOn() throws Exception {
        byte[] nonsense = new byte[64 << 10];
        new Random(1).nextBytes(nonsense);
        List<Socket> strangers = new ArrayList<>();
        try (Ranks ranks = new Ranks(2, TCP, Patient.class)) {
            ranks.awaitAll("ready");
            List<Integer> ports = new ArrayList<>(Holdings.ports(ranks.get(0).handle()));
            ports.addAll(Holdings.ports(ranks.get(1).handle()));
            assertThat(ports)
                    .as("one for each rank, and no longer the root address")
                    .hasSize(2);
            for (int port : ports) {
                for (int bytes : new int[] {0, 3, nonsense.length}) {
                    strangers.add(call(port, nonsense, bytes));
                }
            }
            for (Socket stranger : strangers) {
                awaitDrop(stranger);
            }
            ranks.get(0).type("go on");
            assertThat(ranks.success()).isEqualTo(UNHARMED);
        } finally {
            for (Socket stranger : strangers) {
                stranger.close();
            }
        }
    }

    private static Socket call(int port, byte[] words, int length) throws IOException {
        Socket socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), port);
        socket.setSoTimeout((int) Ranks.NOTICE_SECONDS * 1000);
        try {
            socket.getOutputStream().write(words, 0, length);
        } catch (SocketException _) {
            // Dropped already.
        }
        return socket;
    }

    /** Throws if the socket's timeout comes first. */
    private static void awaitDrop(Socket stranger) throws IOException {
        try {
            assertThat(stranger.getInputStream().readAllBytes()).hasSizeLessThan(256);
        } catch (SocketException _) {
            // A reset is a drop too.
        }
    }

    @Test
    void aRankIsFoundBehindAClosedPortAndAnotherJobsListener(@TempDir Path folder) throws Exception {
        try (Socket closed = Ranks.reservePort();
                Ranks other = new Ranks(2, TCP, Patient.class)) {
            other.awaitAll("ready");
            int foreign = Holdings.ports(other.get(1).handle()).getFirst();
            List<String> flags = new ArrayList<>(Detour.flags(folder));
            // Both ranks advertise the wrong ports, as a call in either direction would join them.
            flags.add("-Dports=" + closed.getLocalPort() + "," + foreign + ",own");
            try (Ranks ranks = new Ranks(2, flags, Report.class)) {
                assertThat(ranks.success())
                        .containsExactly("rank 0 of 2 reads 1 and maps [0]", "rank 1 of 2 reads 1 and maps [1]");
            }
            flags.set(flags.size() - 1, "-Dports=" + closed.getLocalPort() + "," + foreign);
            try (Ranks ranks = new Ranks(2, flags, Report.class)) {
                assertThat(ranks.blames(0, 1))
                        .contains(
                                "127.0.0.1:" + closed.getLocalPort() + " (Connection refused",
                                "127.0.0.1:" + foreign + " (");
                ranks.blames(1, 0);
            }
            other.get(0).type("go on");
            assertThat(other.success()).isEqualTo(UNHARMED);
        }
    }
}
