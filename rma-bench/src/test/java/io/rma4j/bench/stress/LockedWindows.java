package io.rma4j.bench.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rma4j.Window;
import io.rma4j.job.Job;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** Two ranks' windows, locked for the JVM's life. It is apart so that the ranks wait for no class to be initialised. */
final class LockedWindows {
    private LockedWindows() {}

    static List<Window> open(long length) {
        List<CompletableFuture<Window>> windows = List.of(new CompletableFuture<>(), new CompletableFuture<>());
        Thread.ofPlatform()
                .daemon()
                .start(() -> Job.inJvm(2).transport("shm").run(world -> {
                    Window window = world.allocate(JAVA_LONG, length);
                    window.lockAll();
                    windows.get(world.rank()).complete(window);
                    new CountDownLatch(1).await();
                }));
        return windows.stream().map(CompletableFuture::join).toList();
    }
}
