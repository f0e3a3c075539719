package io.rma4j.internal.deadlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.Communicator;
import io.rma4j.Op;
import io.rma4j.Request;
import io.rma4j.job.Job;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** It runs alone, since the detector would take another test's thread for one that can still end a wait. */
@Isolated
class WaitCyclesTest {
    /** Rank 3 waits for rank 1's part in an open collective, which needs no further call from rank 1. */
    @Test
    void aRankWhoseOpenCollectiveGoesOnUnaidedIsNotFailed() {
        Job.inJvm(4).timeout(Duration.ofMinutes(1)).run(world -> {
            try (Communicator pair = world.split(world.rank() % 2, 0)) {
                if (world.rank() == 0) {
                    // The lateness is what is tested: it is longer than finding a cycle takes.
                    Thread.sleep(Duration.ofMillis(3300));
                }
                Request everyone = world.barrierAsync();
                if (world.rank() == 3) {
                    everyone.await();
                }
                assertThat(pair.allReduceLong(1, Op.SUM)).isEqualTo(2);
                everyone.await();
            }
        });
    }
}
