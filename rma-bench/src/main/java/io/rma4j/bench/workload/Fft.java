package io.rma4j.bench.workload;

import io.rma4j.workload.Rank;
import java.util.ArrayList;
import java.util.List;

/** The transposes of the long-range solver: one forward FFT of the charge, and three backward ones for the field. */
final class Fft {
    private static final int REAL_BYTES = 8;
    private static final int COMPLEX_BYTES = 16;

    private final Layout bricks;
    private final Layout x;
    private final Layout y;
    private final Layout z;

    /** One rank's part in moving the mesh between two layouts. It may have more sources than targets, or fewer. */
    record Transpose(List<Layout.Share> sources, List<Layout.Share> targets, int pointBytes) {
        Transpose(int rank, Layout from, Layout to, int pointBytes) {
            this(to.shares(rank, from), from.shares(rank, to), pointBytes);
        }

        void run(Rank rank) {
            long[] receives = new long[sources.size()];
            for (int i = 0; i < receives.length; i++) {
                receives[i] = rank.receiveAsync(sources.get(i).peer(), Lammps.TAG);
            }
            long[] sends = new long[targets.size()];
            for (int i = 0; i < sends.length; i++) {
                Layout.Share target = targets.get(i);
                sends[i] = rank.sendAsync(target.peer(), Lammps.TAG, target.points() * pointBytes);
            }
            rank.awaitAll(receives);
            rank.awaitAll(sends);
        }
    }

    Fft(Domain domain) {
        bricks = Layout.bricks(domain);
        x = Layout.xPencils(domain);
        y = Layout.yPencils(domain);
        z = Layout.zPencils(domain);
    }

    /** Returns a rank's thirteen transposes, in order. */
    List<Transpose> transposes(int rank) {
        Transpose xToY = new Transpose(rank, x, y, COMPLEX_BYTES);
        Transpose yToZ = new Transpose(rank, y, z, COMPLEX_BYTES);
        Transpose zToBricks = new Transpose(rank, z, bricks, COMPLEX_BYTES);
        List<Transpose> transposes = new ArrayList<>(List.of(
                new Transpose(rank, bricks, x, REAL_BYTES), xToY, yToZ, new Transpose(rank, z, x, COMPLEX_BYTES)));
        for (int component = 0; component < 3; component++) {
            transposes.addAll(List.of(xToY, yToZ, zToBricks));
        }
        return transposes;
    }
}
