package io.rma4j.internal.bootstrap;

import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.internal.config.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Plays a job's ranks with threads. */
final class Ranks {
    interface Body {
        void run(int rank) throws Exception;
    }

    private Ranks() {}

    static Bootstrap open(Map<String, String> settings, Map<String, String> environment) throws IOException {
        return Bootstraps.open(Config.load(settings, Set.of(), new Properties(), Map.of()), environment);
    }

    static <T> Future<T> start(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread.ofVirtual().start(task);
        return task;
    }

    static void run(int size, Body body) throws Exception {
        List<Future<Integer>> ranks = new ArrayList<>();
        for (int next = 0; next < size; next++) {
            int rank = next;
            ranks.add(start(() -> {
                body.run(rank);
                return rank;
            }));
        }
        for (Future<Integer> rank : ranks) {
            rank.get();
        }
    }

    static byte[] bytes(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }
}
