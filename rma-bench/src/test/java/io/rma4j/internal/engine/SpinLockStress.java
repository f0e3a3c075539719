package io.rma4j.internal.engine;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.rma4j.internal.config.Config;
import io.rma4j.internal.platform.SystemPlatform;
import java.util.Map;
import java.util.Set;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;

/** Two threads that count under the lock lose no update. */
@JCStressTest
@State
@Outcome(id = "2", expect = ACCEPTABLE)
public class SpinLockStress {
    private static final Platform PLATFORM = new SystemPlatform(false, Config.load(Map.of(), Set.of()));

    private final SpinLock lock = new SpinLock(PLATFORM);
    private long count;

    @Actor
    public void caller() {
        lock.lock();
        count++;
        lock.unlock();
    }

    @Actor
    public void background() {
        while (!lock.tryLock()) {
            Thread.onSpinWait();
        }
        count++;
        lock.unlock();
    }

    @Arbiter
    public void total(J_Result result) {
        result.r1 = count;
    }
}
