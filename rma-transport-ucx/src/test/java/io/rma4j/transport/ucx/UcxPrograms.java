package io.rma4j.transport.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import io.rma4j.transport.Receiver;
import io.rma4j.transport.contract.Ranks;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The programs that {@link UcxProcessesTest} runs. */
final class UcxPrograms {
    private UcxPrograms() {}

    public static void main(String[] arguments) throws Throwable {
        switch (arguments[0]) {
            case "join" -> join();
            case "barrier", "put", "get" -> repeatUntilFailure(arguments[0]);
            case "signals" -> signals();
            case "overflow" -> overflow();
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void join() throws IOException {
        try {
            Job.run(Communicator::barrier);
            System.out.println(
                    "libucp: " + Files.readString(Path.of("/proc/self/maps")).contains("libucp"));
        } catch (RmaException e) {
            System.out.println(e.getMessage());
        }
    }

    private static void repeatUntilFailure(String operation) {
        try {
            Job.run(world -> {
                MemorySegment data = MemorySegment.ofArray(new long[1 << 17]);
                Window window = world.allocate(JAVA_LONG, 1 << 17);
                window.lock(1, LockMode.SHARED);
                for (boolean first = true; ; first = false) {
                    switch (operation) {
                        case "put" -> window.put(1, 0, data);
                        case "get" -> window.get(1, 0, data);
                        default -> world.barrier();
                    }
                    if (first) {
                        System.out.println("running");
                    }
                }
            });
        } catch (RankFailedException e) {
            System.out.println("blames " + e.rank());
        }
    }

    private static void signals() throws Throwable {
        List<Long> before = handlers();
        Job.run(Communicator::barrier);
        System.out.println("same handlers: " + before.equals(handlers()));
        // Compiled code finds a null by the SIGSEGV that it causes.
        int[][] arrays = {new int[1], null};
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            sum += lengthOf(arrays[i == 2_999_999 ? 1 : 0]);
        }
        System.out.println(sum);
    }

    @SuppressWarnings("CatchingNullPointerException")
    private static int lengthOf(int[] array) {
        try {
            return array.length;
        } catch (NullPointerException _) {
            return 0;
        }
    }

    @SuppressWarnings("restricted")
    private static List<Long> handlers() throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle sigaction = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("sigaction"),
                FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, ADDRESS));
        List<Long> handlers = new ArrayList<>();
        for (int signal = 1; signal < 32; signal++) {
            MemorySegment action = Arena.ofAuto().allocate(256, Long.BYTES);
            var _ = (int) sigaction.invokeExact(signal, MemorySegment.NULL, action);
            handlers.add(action.get(JAVA_LONG, 0));
        }
        return handlers;
    }

    /** Polls, with a frame waiting, at every depth from a full stack upwards. */
    private static void overflow() throws IOException {
        try (Ranks ranks = Ranks.started(context -> new UcxTransport(UcxPresence.library(), context), 2, Map.of())) {
            Counter counter = new Counter();
            ranks.send(0, 1, new byte[8]);
            ranks.runUntil(() -> !ranks.at(1).from(0).isEmpty());
            int rounds = 30;
            for (int round = 1; round <= rounds; round++) {
                ranks.send(0, 1, new byte[8]);
                descend(ranks, counter);
                int sent = round;
                ranks.pause(1, true);
                ranks.runUntil(() -> !ranks.get(1).poll(counter) && counter.frames >= sent);
                // Later rounds meet compiled code.
                for (int i = 0; i < 100 * round; i++) {
                    ranks.get(1).poll(counter);
                }
            }
            ranks.pause(1, false);
            System.out.println(counter.frames + " of " + rounds + " frames");
        }
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void descend(Ranks ranks, Counter counter) {
        try {
            descend(ranks, counter);
        } catch (StackOverflowError full) {
            ranks.get(1).poll(counter);
        }
    }

    private static final class Counter implements Receiver {
        int frames;

        @Override
        public boolean onFrame(int peer, MemorySegment buffer, long offset, int length) {
            frames++;
            return true;
        }

        @Override
        public void onLost(int peer, String reason) {
            throw new AssertionError(reason);
        }
    }
}
