package io.rma4j.internal.bootstrap;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;

/** Another project's PMI-1 server, which refuses whatever is known to upset Hydra or Slurm. */
final class StrictLauncher implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Map<String, String> store = new ConcurrentHashMap<>();
    private final Phaser barrier;
    private final int size;
    private final int valueCap;

    StrictLauncher(int size, int valueCap) throws IOException {
        this.size = size;
        this.valueCap = valueCap;
        barrier = new Phaser(size);
        for (int rank = 0; rank < size; rank++) {
            var _ = Ranks.start(this::serveOne);
        }
    }

    Map<String, String> environment(int rank) {
        return Map.of("PMI_PORT", "localhost:" + listener.getLocalPort(), "PMI_ID", Integer.toString(rank));
    }

    private Void serveOne() throws IOException {
        try (Socket socket = listener.accept()) {
            PmiConnection link = PmiConnection.over(socket);
            while (true) {
                link.writeLine(answer(link.readLine()));
            }
        }
    }

    private String answer(PmiMessage request) throws IOException {
        return switch (request.command()) {
            case "initack" ->
                "cmd=initack\ncmd=set size=" + size + "\ncmd=set rank=" + request.text("pmiid") + "\ncmd=set debug=0";
            case "init" -> "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0";
            case "get_maxes" -> "cmd=maxes kvsname_max=256 keylen_max=32 vallen_max=" + valueCap;
            case "get_my_kvsname" -> "cmd=my_kvsname kvsname=" + "n".repeat(255);
            case "put" -> "cmd=put_result rc=" + (accepts(request.text("key"), request.text("value")) ? 0 : 1);
            case "get" -> "cmd=get_result rc=0 msg=success value=" + store.get(request.text("key"));
            case "barrier_in" -> {
                barrier.arriveAndAwaitAdvance();
                yield "cmd=barrier_out";
            }
            case "finalize" -> "cmd=finalize_ack";
            default -> throw new IOException("unknown command " + request.command());
        };
    }

    private boolean accepts(String key, String value) {
        int command = "cmd=put kvsname= key= value=\n".length() + 255 + key.length() + value.length();
        return key.matches("[\\w.-]{1,31}")
                && value.matches("[\\w.-]+")
                && value.length() < valueCap
                && command < 1024
                && store.putIfAbsent(key, value) == null;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        barrier.forceTermination();
    }
}
