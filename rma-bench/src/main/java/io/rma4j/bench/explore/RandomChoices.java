package io.rma4j.bench.explore;

import java.util.List;
import java.util.SplittableRandom;

/** The seeded choices from which a program is made. */
final class RandomChoices {
    private final SplittableRandom random;

    RandomChoices(long seed) {
        random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean oneIn(int chances) {
        return below(chances) == 0;
    }

    <T> T among(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    <E extends Enum<E>> E among(Class<E> type) {
        return among(List.of(type.getEnumConstants()));
    }

    long[] longs(int count) {
        return random.longs(count).toArray();
    }

    /** Returns a number of longs: mostly a few, sometimes more than a small eager limit, and rarely over 16 KiB. */
    int length() {
        return oneIn(100) ? between(2_000, 5_000) : oneIn(3) ? between(8, 80) : between(1, 7);
    }

    int[] permutation(int count) {
        int[] order = new int[count];
        for (int i = 0; i < count; i++) {
            int other = below(i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        return order;
    }
}
