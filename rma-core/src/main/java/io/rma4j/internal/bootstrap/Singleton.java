package io.rma4j.internal.bootstrap;

import io.rma4j.bootstrap.Bootstrap;
import java.util.List;

/** The job of a process that no launcher started: rank 0 of 1. */
final class Singleton implements Bootstrap {
    @Override
    public int rank() {
        return 0;
    }

    @Override
    public int size() {
        return 1;
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
        return List.of(mine.clone());
    }
}
