package io.rma4j.bench.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.bench.cli.Main;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The processes of a job that starts from a root address. No launcher ends them, so each must cope by itself. */
final class Ranks implements AutoCloseable {
    /** Generous, but well below rma.peer.timeout, so that it cannot be the timeout which finds a dead rank. */
    static final long NOTICE_SECONDS = 30;

    private final Socket reservation = reservePort();
    private final List<Child> children = new ArrayList<>();

    Ranks(int size, List<String> flags, Class<?> main, String... arguments) throws IOException {
        List<String> command = Child.java(flags, main, arguments);
        Map<String, String> variables = new HashMap<>(Map.of(
                "RMA_ROOT", "127.0.0.1:" + reservation.getLocalPort(),
                "RMA_SIZE", Integer.toString(size),
                "RMA_SECRET", UUID.randomUUID().toString()));
        for (int rank = 0; rank < size; rank++) {
            variables.put("RMA_RANK", Integer.toString(rank));
            children.add(Child.start(command, variables));
        }
    }

    /** Starts a job as {@code rma run} does. */
    static Child launch(int size, List<String> options, Class<?> main, String... arguments) throws IOException {
        return Child.start(launcher(size, options, main, arguments), Map.of());
    }

    static List<String> launcher(int size, List<String> options, Class<?> main, String... arguments) {
        List<String> command = Child.java(List.of(), Main.class, "run", "-n", Integer.toString(size));
        Child.QUICK_START.forEach(flag -> command.add("-J" + flag));
        command.addAll(options);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return command;
    }

    /** Holds a port that refuses calls. The system gives it to nobody else, but a rank may ask to listen there. */
    static Socket reservePort() throws IOException {
        Socket socket = new Socket();
        socket.setReuseAddress(true);
        socket.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
        return socket;
    }

    Child get(int rank) {
        return children.get(rank);
    }

    void awaitAll(String prefix) throws InterruptedException {
        for (Child child : children) {
            child.await(prefix);
        }
    }

    /** Waits for every rank to exit with 0, and returns their lines in rank order. */
    List<String> success() throws InterruptedException {
        List<String> lines = new ArrayList<>();
        for (Child child : children) {
            lines.addAll(child.success());
        }
        return lines;
    }

    /** Waits for a rank to end with an exception that blames another, and returns all that it printed. */
    String blames(int rank, int failed) throws InterruptedException {
        Child child = get(rank);
        assertThat(child.status(NOTICE_SECONDS)).as(child::output).isOne();
        assertThat(child.lines()).contains(Programs.BLAMES + failed);
        return child.output();
    }

    @Override
    public void close() throws IOException {
        children.forEach(Child::close);
        reservation.close();
    }
}
