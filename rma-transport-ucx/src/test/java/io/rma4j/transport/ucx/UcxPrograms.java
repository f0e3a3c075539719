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
import io.rma4j.transport.RemoteMemory;
import io.rma4j.transport.Transport;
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
            case "first frame" -> overflowInFirstFrame();
            case "full heap" -> closeWithFullHeap();
            case "connecting" -> leaveWhileConnecting();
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
                int other = 1 - world.rank();
                window.lock(other, LockMode.SHARED);
                for (boolean first = true; ; first = false) {
                    switch (operation) {
                        case "put" -> window.put(other, 0, data);
                        case "get" -> window.get(other, 0, data);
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
        try (Ranks ranks = Ranks.started(new EmulatingProvider()::open, 2, Map.of())) {
            Counter counter = new Counter();
            ranks.send(0, 1, new byte[8]);
            ranks.runUntil(() -> !ranks.at(1).from(0).isEmpty());
            int rounds = 30;
            for (int round = 1; round <= rounds; round++) {
                ranks.send(0, 1, new byte[8]);
                fromFullStack(() -> ranks.get(1).poll(counter));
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

    /** Offers the first frame to a peer at every depth from a full stack upwards. */
    private static void overflowInFirstFrame() throws IOException {
        try (Ranks ranks = Ranks.started(new EmulatingProvider()::open, 3, Map.of())) {
            ranks.send(0, 1, new byte[8]);
            fromFullStack(() -> ranks.offer(0, 2, new byte[8]));
            ranks.runUntil(() -> !ranks.at(2).from(0).isEmpty());
            System.out.println(ranks.at(2).from(0).size() + " frame");
        }
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void fromFullStack(Runnable action) {
        try {
            fromFullStack(action);
        } catch (StackOverflowError full) {
            action.run();
        }
    }

    /** Closes a transport that holds a peer's key, first with a full heap and then again, as the engine would. */
    private static void closeWithFullHeap() throws IOException {
        try (Arena arena = Arena.ofConfined();
                Ranks ranks = Ranks.started(new EmulatingProvider()::open, 2, Map.of())) {
            byte[] key = ranks.get(1).remoteMemory().orElseThrow().register(arena.allocate(8), () -> {});
            Transport origin = ranks.get(0);
            RemoteMemory memory = origin.remoteMemory().orElseThrow();
            ranks.runUntil(memory.put(1, key, 0, arena.allocate(8))::advance);
            // This links the code of closing, which would otherwise fail at its first step.
            Ranks.started(new EmulatingProvider()::open, 2, Map.of()).close();
            boolean cutShort = false;
            Object[] ballast = fillHeap();
            try {
                origin.close(false);
            } catch (OutOfMemoryError _) {
                cutShort = true;
            }
            ballast[0] = null;
            memory.close();
            origin.close(false);
            ranks.runUntil(() -> !ranks.at(1).losses().isEmpty());
            System.out.println("cut short: " + cutShort);
        }
    }

    private static Object[] fillHeap() {
        Object[] ballast = new Object[1];
        for (int length = 1 << 20; length > 0; ) {
            try {
                Object[] link = new Object[length];
                link[0] = ballast[0];
                ballast[0] = link;
            } catch (OutOfMemoryError _) {
                length /= 16;
            }
        }
        return ballast;
    }

    /** Lets each end of a new connection vanish, after each number of polls that is too few to deliver a frame. */
    private static void leaveWhileConnecting() throws IOException {
        for (int leaver = 0; leaver < 2; leaver++) {
            boolean delivered = false;
            for (int polls = 0; !delivered; polls++) {
                // A transport that has not started closes without a goodbye, as if its process were killed.
                try (Ranks ranks = new Ranks(new EmulatingProvider()::open, 3, 1, Map.of())) {
                    for (int rank = 0; rank < 3; rank++) {
                        ranks.get(rank).connect(ranks.addresses());
                    }
                    ranks.send(0, 1, new byte[8]);
                    for (int poll = 0; poll < polls; poll++) {
                        // UCX accepts connections on a thread of its own, which a wait gives time to do so.
                        ranks.get(poll % 2).await(1_000_000);
                        ranks.get(poll % 2).poll(ranks.at(poll % 2));
                    }
                    delivered = !ranks.at(1).from(0).isEmpty();
                    ranks.get(leaver).close(false);
                    int other = 1 - leaver;
                    ranks.settle();
                    ranks.get(other).monitor(leaver);
                    ranks.runUntil(() -> !ranks.at(other).losses().isEmpty());
                }
            }
            System.out.println("rank " + leaver + " is always missed");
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
