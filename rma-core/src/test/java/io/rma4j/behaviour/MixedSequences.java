package io.rma4j.behaviour;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.LockMode;
import io.rma4j.Op;
import io.rma4j.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;

/**
 * Long and short operations on the same elements, in random order, for a transport that carries the two in different
 * ways. In each epoch a target has one origin, and in the next another. Every rank plays all sequences on a model.
 */
public final class MixedSequences {
    private final Communicator world;
    private final Window window;
    private final int longWords;
    private final long[][] models;
    private int epoch;

    /** Takes a zeroed window of {@code 2 * longWords} longs, on which a long transfer has at least {@code longWords}. */
    public MixedSequences(Communicator world, Window window, int longWords) {
        this.world = world;
        this.window = window;
        this.longWords = longWords;
        this.models = new long[world.size()][2 * longWords];
    }

    /** Runs this many epochs of each kind. */
    public void run(int epochs) {
        window.fence();
        repeat(epochs, target -> {
            play(target);
            window.fence();
        });
        repeat(epochs, target -> {
            window.post(new int[] {Math.floorMod(2 * world.rank() - target, world.size())});
            window.start(new int[] {target});
            play(target);
            window.complete();
            window.await();
            checkOwnMemory();
        });
        repeat(epochs, target -> {
            window.lock(target, LockMode.EXCLUSIVE);
            play(target);
            window.unlock(target);
            world.barrier();
        });
    }

    private void repeat(int epochs, IntConsumer body) {
        for (int i = 0; i < epochs; i++, epoch++) {
            body.accept((world.rank() + 1 + epoch % (world.size() - 1)) % world.size());
        }
        checkOwnMemory();
        world.barrier();
    }

    private void checkOwnMemory() {
        expect(window.local(), models[world.rank()], "the window");
    }

    private void play(int ownTarget) {
        for (int target = 0; target < models.length; target++) {
            SplittableRandom random = new SplittableRandom(1000L * epoch + target);
            for (int steps = random.nextInt(7); steps > 0; steps--) {
                step(random, target, target == ownTarget);
            }
        }
    }

    private void step(SplittableRandom random, int target, boolean isOrigin) {
        long[] model = models[target];
        int length = random.nextInt(3) == 0 ? 1 : longWords + random.nextInt(longWords / 2);
        // Every operation covers the middle element.
        int index = length == 1 ? longWords : 1 + random.nextInt(longWords / 2);
        int kind = random.nextInt(7);
        boolean onHeap = random.nextBoolean();
        long[] before = Arrays.copyOfRange(model, index, index + length);
        long[] values = random.split().longs(length).toArray();
        for (int i = 0; i < length && kind < 4; i++) {
            model[index + i] = kind == 3 ? before[i] + values[i] : values[i];
        }
        if (kind == 2) {
            model[longWords]++;
        }
        if (!isOrigin) {
            return;
        }
        MemorySegment buffer =
                onHeap ? MemorySegment.ofArray(values) : Arena.ofAuto().allocateFrom(JAVA_LONG, values);
        switch (kind) {
            case 0 -> window.put(target, index, buffer);
            case 1 -> window.putAsync(target, index, buffer);
            case 2 -> window.putSignal(target, index, buffer, longWords, 1, Op.SUM);
            case 3 -> window.accumulate(target, index, buffer, Op.SUM);
            case 4 -> {
                window.get(target, index, buffer);
                expect(buffer, before, "a get");
            }
            case 5 -> assertThat(window.getLong(target, longWords)).isEqualTo(model[longWords]);
            default -> {
                window.getAsync(target, index, buffer).await();
                expect(buffer, before, "an asynchronous get");
            }
        }
    }

    private void expect(MemorySegment actual, long[] expected, String what) {
        assertThat(actual.mismatch(MemorySegment.ofArray(expected)))
                .as("first wrong byte of %s at rank %d in epoch %d", what, world.rank(), epoch)
                .isEqualTo(-1);
    }
}
