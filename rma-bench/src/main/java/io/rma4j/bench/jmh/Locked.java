package io.rma4j.bench.jmh;

import io.rma4j.LockMode;
import io.rma4j.Window;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A window whose target is locked for the whole run, and only waits. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH fills the parameters, and calls the set-up.
public class Locked {
    @Param({"shm", "expose", "tcp"})
    public String transport;

    Window window;
    private Pair pair;

    @Setup
    public void open() {
        pair = new Pair(transport, _ -> {});
        window = pair.window();
        window.lock(Pair.TARGET, LockMode.SHARED);
    }

    @TearDown
    public void close() {
        window.unlock(Pair.TARGET);
        pair.close();
    }
}
