package io.rma4j.sim;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Request;
import io.rma4j.Window;
import io.rma4j.behaviour.Cases;
import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What {@link AgentTest} runs in a JVM that has the agent. Each part throws if it fails. */
public final class AgentChecks {
    private static final int LENGTH = 8;

    /** A way to access elements 2 and 3, or one of them, of an exposed array, and nothing above them. */
    private record Form(String name, boolean stores, BiConsumer<long[], MemorySegment> access) {}

    private static final List<Form> FORMS = List.of(
            new Form("array load", false, (array, _) -> keep(array[3])),
            new Form("array store", true, (array, _) -> array[3] = 0),
            new Form("get", false, (_, memory) -> keep(memory.get(JAVA_INT, 28))),
            new Form("set", true, (_, memory) -> memory.set(JAVA_BYTE, 31, (byte) 0)),
            new Form("getAtIndex", false, (_, memory) -> keep(memory.getAtIndex(JAVA_LONG, 3))),
            new Form("setAtIndex", true, (_, memory) -> memory.asSlice(16).setAtIndex(JAVA_LONG, 1, 0)),
            new Form("fill", true, (_, memory) -> memory.asSlice(16, 16).fill((byte) 0)),
            new Form(
                    "toArray", false, (_, memory) -> keep(memory.asSlice(16, 16).toArray(JAVA_LONG))),
            new Form("copyFrom", true, (_, memory) -> memory.asSlice(16).copyFrom(zeros())),
            new Form("source of copyFrom", false, (_, memory) -> zeros().copyFrom(memory.asSlice(16, 16))),
            new Form("mismatch", false, (_, memory) -> keep(memory.asSlice(16).mismatch(zeros()))),
            new Form(
                    "ranged mismatch",
                    false,
                    (_, memory) -> keep(MemorySegment.mismatch(zeros(), 0, 16, memory, 16, 32))),
            new Form("copy of bytes", true, (_, memory) -> MemorySegment.copy(zeros(), 0, memory, 16, 16)),
            new Form(
                    "copy of elements",
                    false,
                    (_, memory) -> MemorySegment.copy(memory, JAVA_LONG, 16, zeros(), JAVA_LONG, 0, 2)),
            new Form(
                    "copy to an array",
                    false,
                    (_, memory) -> MemorySegment.copy(memory, JAVA_LONG, 16, new long[2], 0, 2)),
            new Form(
                    "copy from an array",
                    true,
                    (_, memory) -> MemorySegment.copy(new long[2], 0, memory, JAVA_LONG, 16, 2)),
            new Form("arraycopy from", false, (array, _) -> System.arraycopy(array, 2, new long[2], 0, 2)),
            new Form("arraycopy to", true, (array, _) -> System.arraycopy(new long[2], 0, array, 2, 2)),
            new Form("Arrays.fill", true, (array, _) -> Arrays.fill(array, 2, 4, 0)),
            new Form("Arrays.copyOfRange", false, (array, _) -> keep(Arrays.copyOfRange(array, 2, 4))));

    private AgentChecks() {}

    public static void main(String[] parts) throws Exception {
        for (String part : parts) {
            switch (part) {
                case "table" -> table();
                case "forms" -> FORMS.forEach(AgentChecks::formIsSeenOnExactlyItsElements);
                case "idioms" -> idioms();
                case "results" -> IO.println(results());
                case "behaviour" -> behaviour();
                default -> throw new IllegalArgumentException(part);
            }
        }
    }

    private static void table() {
        long reported = RaceTable.rows().stream()
                .filter(row -> RaceTable.check(row, true))
                .count();
        IO.println(reported + " races reported");
    }

    private static void behaviour() throws Exception {
        for (Cases.Entry entry : Stream.concat(
                        SimulatedBehaviourTest.cases(), SimulatedBehaviourTest.casesWithThreads())
                .toList()) {
            try {
                SimulatedBehaviourTest.runRounds(entry, false, 1);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError(entry.name(), e);
            }
        }
    }

    private static void formIsSeenOnExactlyItsElements(Form form) {
        // Every store here leaves the memory as it was, so only the agent can see it.
        assertThatThrownBy(() -> beside(form, 3), form.name)
                .isInstanceOf(RaceException.class)
                .hasMessageContainingAll(form.stores ? "a store to" : "a load from", "AgentChecks.java:");
        beside(form, 4);
        beside(form, 1);
    }

    private static void beside(Form form, int index) {
        Simulator.of(2).run(world -> {
            long[] array = new long[LENGTH];
            try (Window window = world.expose(JAVA_LONG, MemorySegment.ofArray(array))) {
                window.fence();
                if (world.rank() == 0) {
                    window.putLong(1, index, 0);
                } else {
                    form.access.accept(array, window.local());
                }
                window.fence();
            }
        });
    }

    private static void idioms() {
        Simulator two = Simulator.of(2);
        two.explore(20, world -> poll(world, true));
        two.explore(20, world -> poll(world, false));
        assertThatThrownBy(() -> two.explore(20, AgentChecks::syncWithoutFlush)).isInstanceOf(RaceException.class);
        two.network(Network.DEFAULT.ranksPerHost(2)).explore(10, AgentChecks::atomicsOnMappedMemory);
        two.explore(5, world -> interiorWhileColumnIsBorrowed(world, 1));
        assertThatThrownBy(() -> two.run(world -> interiorWhileColumnIsBorrowed(world, 0)))
                .hasMessageContainingAll("read a borrowed buffer", "receiveAsync", "a load covers elements [0, 1)");
    }

    /** Rank 1 spins on its own memory until a flag shows, and then reads the data and clears the flag. */
    private static void poll(Communicator world, boolean inOneMethod) {
        try (Window window = world.allocate(JAVA_LONG, 2)) {
            MemorySegment own = window.local();
            window.lockAll();
            if (world.rank() == 0) {
                window.putLong(1, 1, 7);
                window.putLong(1, 0, 1);
            } else {
                if (inOneMethod) {
                    while (own.get(JAVA_LONG, 0) == 0) {
                        window.sync();
                    }
                } else {
                    until(() -> {
                        window.sync();
                        return own.get(JAVA_LONG, 0) != 0;
                    });
                }
                assertThat(own.getAtIndex(JAVA_LONG, 1)).isEqualTo(7);
                own.set(JAVA_LONG, 0, 0);
            }
            window.unlockAll();
        }
    }

    private static void until(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            Thread.onSpinWait();
        }
    }

    private static void syncWithoutFlush(Communicator world) {
        try (Window window = world.allocate(JAVA_LONG, 1)) {
            window.lockAll();
            window.putLong(1 - world.rank(), 0, 7);
            world.barrier();
            window.sync();
            keep(window.local().get(JAVA_LONG, 0));
            window.unlockAll();
        }
    }

    private static void atomicsOnMappedMemory(Communicator world) {
        VarHandle word = JAVA_LONG.varHandle();
        try (Window window = world.allocate(JAVA_LONG, 2)) {
            MemorySegment shared = window.mapped(0).orElseThrow();
            while (!word.compareAndSet(shared, 0L, 0L, 1L)) {
                window.sync();
            }
            shared.set(JAVA_LONG, 8, shared.get(JAVA_LONG, 8) + 1);
            word.setRelease(shared, 0L, 0L);
            world.barrier();
            assertThat(shared.get(JAVA_LONG, 8)).isEqualTo(2);
        }
    }

    private static void interiorWhileColumnIsBorrowed(Communicator world, int firstColumn) {
        long[] grid = new long[4 * 4];
        Datatype column = Datatype.vector(4, 1, 4, Datatype.of(JAVA_LONG));
        Request halo = world.receiveAsync(1 - world.rank(), 0, MemorySegment.ofArray(grid), column);
        world.send(1 - world.rank(), 0, MemorySegment.ofArray(new long[4]));
        for (int row = 0; row < 4; row++) {
            for (int at = firstColumn; at < 4; at++) {
                grid[4 * row + at]++;
            }
        }
        halo.await();
    }

    /** Returns what a mixture of accesses computes and throws outside a simulation. */
    static String results() {
        double[] reals = {1.5, 2.5};
        char[] letters = {'a', 'b'};
        boolean[] flags = {false, true};
        MemorySegment memory = zeros();
        List<Object> seen = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            try {
                reals[i % 2] *= letters[i % 2]++ + (flags[i % 2] ? 1 : reals[0]);
                memory.setAtIndex(JAVA_LONG, i, (long) reals[i % 2]);
                seen.add(new StringBuilder(i > 0 ? letters[i % 2] : reals.clone().length).capacity());
            } catch (IndexOutOfBoundsException e) {
                seen.add(e.getClass().getSimpleName() + " at line " + lineOf(e));
            }
        }
        return seen + Arrays.toString(reals) + Arrays.toString(memory.toArray(JAVA_LONG));
    }

    private static int lineOf(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace())
                .filter(frame -> frame.getMethodName().equals("results"))
                .findFirst()
                .orElseThrow()
                .getLineNumber();
    }

    private static MemorySegment zeros() {
        return MemorySegment.ofArray(new long[2]);
    }

    private static void keep(Object value) {
        Objects.requireNonNull(value);
    }
}
