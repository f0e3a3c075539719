package io.rma4j.behaviour;

import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.longs;
import static io.rma4j.behaviour.Data.noise;
import static io.rma4j.behaviour.Data.slice;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.OWN_JOB;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.RmaException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Ranks that disagree on a collective get an error where a message shows it, and never wrong data. */
class MismatchedCollectivesTest {
    private interface Disagreement {
        /** Makes the call, one way or the other, and checks any data that it returns. */
        void call(Communicator world, boolean odd);
    }

    @Case(
            ranks = {2, 3, 4},
            windows = false,
            needs = OWN_JOB)
    void differentCollectivesAreAnError(Rig rig) {
        assertCaught(rig, (world, odd) -> {
            if (odd) {
                world.barrier();
            } else {
                world.allReduceLong(1, Op.SUM);
                throw new AssertionError("a sum lacked one rank's part");
            }
        });
        assertCaught(rig, (world, odd) -> {
            if (odd) {
                world.allGather(longs(1), zeros(world.size()));
            } else {
                world.allToAll(zeros(world.size()), zeros(world.size()));
            }
            throw new AssertionError("a rank took another collective's data");
        });
    }

    @Case(
            ranks = {2, 3, 4},
            windows = false,
            needs = OWN_JOB)
    void differentOperationsElementsOrSizesAreAnError(Rig rig) {
        assertCaught(rig, (world, odd) -> reduce(world, JAVA_LONG, 1, odd ? Op.MAX : Op.SUM));
        assertCaught(rig, (world, odd) -> reduce(world, odd ? JAVA_DOUBLE : JAVA_LONG, 1, Op.SUM));
        assertCaught(rig, (world, odd) -> reduce(world, JAVA_LONG, odd ? 2 : 3, Op.SUM));
        assertCaught(rig, (world, odd) -> reduce(world, JAVA_LONG, odd ? STREAMED : 3, Op.SUM));
    }

    private static void reduce(Communicator world, ValueLayout element, int count, Op op) {
        world.allReduce(element, zeros(count), zeros(count), op);
        throw new AssertionError("a reduction of unlike parts gave a result");
    }

    @Case(
            ranks = {2, 3, 4},
            windows = false,
            needs = OWN_JOB)
    void aBroadcastOfAnotherSizeOrRootGivesNoWrongData(Rig rig) {
        for (int count : new int[] {1, STREAMED}) {
            assertCaught(rig, (world, odd) -> {
                MemorySegment data = filled(odd ? count : 2, world.rank());
                world.broadcast(0, data);
                assertThat(odd)
                        .as("the odd rank took a broadcast of another size")
                        .isFalse();
                assertLongs(data, 0, 0);
            });
        }
        assertCaught(rig, (world, odd) -> {
            int root = odd ? world.rank() : 0;
            MemorySegment data = longs(world.rank());
            world.broadcast(root, data);
            assertLongs(data, root);
        });
    }

    /** Lets the last rank disagree. Some rank must notice, by the next collective at the latest, and none may hang. */
    private static void assertCaught(Rig rig, Disagreement disagreement) {
        var errors = new ConcurrentLinkedQueue<RmaException>();
        rig.run(world -> {
            try (Communicator group = world.split(0, 0)) {
                try {
                    disagreement.call(group, group.rank() == group.size() - 1);
                    assertThat(group.allReduceLong(1, Op.SUM)).isEqualTo(group.size());
                } catch (RmaException e) {
                    errors.add(e);
                    assertThatThrownBy(group::barrier).isInstanceOf(RmaException.class);
                }
            }
        });
        assertThat(errors).isNotEmpty();
    }

    @Case(
            ranks = {1, 3},
            windows = false)
    void badArgumentsAreRefusedBeforeAnythingIsSent(Rig rig) {
        rig.run(world -> {
            int size = world.size();
            MemorySegment three = zeros(3);
            long[] negative = filled(size, -8).toArray(JAVA_LONG);
            Operations.assertAllThrow(
                    IllegalArgumentException.class,
                    List.of(
                            () -> world.broadcast(size, three),
                            () -> world.broadcast(-1, three),
                            () -> world.allReduceLong(1, Op.REPLACE),
                            () -> world.allReduceLong(1, Op.NO_OP),
                            () -> world.allReduceDouble(1, Op.XOR),
                            () -> world.allReduce(JAVA_LONG, three, zeros(2), Op.SUM),
                            () -> world.allReduce(JAVA_LONG, noise(12, 1), noise(12, 1), Op.SUM),
                            () -> world.allReduce(JAVA_LONG, slice(three, 0, 2), slice(three, 1, 2), Op.SUM),
                            () -> world.allReduce(JAVA_LONG, three, zeros(3).asReadOnly(), Op.SUM),
                            () -> world.reduce(size, JAVA_LONG, three, three, Op.SUM),
                            () -> world.scan(JAVA_LONG, three, zeros(2), Op.SUM),
                            () -> world.reduceScatter(JAVA_LONG, zeros(size), zeros(2), Op.SUM),
                            () -> world.allGather(three, zeros(3 * size + 1)),
                            () -> world.allGather(three, zeros(3 * size), new long[size + 1]),
                            () -> world.allGather(three, zeros(3 * size), negative),
                            () -> world.allToAll(zeros(size), zeros(2 * size))));
            assertThat(world.allReduceLong(1, Op.SUM)).isEqualTo(size);
        });
    }
}
