package io.rma4j.behaviour;

import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.behaviour.Data.STREAMED;
import static io.rma4j.behaviour.Data.assertSame;
import static io.rma4j.behaviour.Data.filled;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.zeros;
import static io.rma4j.behaviour.Need.REAL_THREADS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rma4j.LockHint;
import io.rma4j.Window;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;

/** Beyond some dozens of open windows, the small ones share their mappings. Nobody may tell the difference. */
class ManyWindowsTest {
    @Case(ranks = 3, needs = REAL_THREADS)
    void eachHasZeroedMemoryAndLocksOfItsOwn(Rig rig) {
        rig.run(world -> {
            List<Window> windows = new ArrayList<>();
            for (int made = 0; made < 120; made++) {
                // Lengths differ between ranks, fill several slabs, and are now and then too large for one.
                int length = 1 + world.rank() + (made % 40 == 39 ? STREAMED : made % 3 * 2_000);
                Window window = rig.window(world, JAVA_LONG, length);
                assertSame(window.local(), zeros(length));
                window.fence();
                window.put(next(world), 0, filled((int) window.length(next(world)), made));
                window.fence();
                window.lock(next(world), EXCLUSIVE);
                windows.add(window);
                if (made == 90) {
                    assertThatIllegalArgumentException().isThrownBy(() -> world.allocate(JAVA_LONG, -world.rank()));
                }
            }
            for (int made = 0; made < windows.size(); made++) {
                Window window = windows.get(made);
                assertSame(window.local(), filled((int) window.length(world.rank()), made));
                window.close();
            }
        });
    }

    @Tag("large")
    @Case(
            ranks = 4,
            windows = false,
            needs = {REAL_THREADS, Need.OWN_JOB})
    void twentyThousandStayWithinTheLimitOnMappings(Rig rig) {
        rig.run(world -> {
            List<Window> windows = new ArrayList<>();
            for (int made = 0; made < 20_000; made++) {
                windows.add(world.allocate(JAVA_LONG, 1));
                windows.getLast().local().set(JAVA_LONG, 0, made);
            }
            world.barrier();
            for (int made = 0; made < windows.size(); made++) {
                Window window = windows.get(made);
                window.lockAll(LockHint.NO_CHECK);
                assertThat(window.getLong(next(world), 0)).isEqualTo(made);
                window.free();
            }
        });
    }
}
