package io.rma4j.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import io.rma4j.job.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** After its first operation, an epoch skips checks on the direct route. Nobody may tell the difference. */
class OpenRouteTest {
    static Stream<Consumer<Window>> spins() {
        return Stream.of(
                window -> window.getLong(1, 0),
                window -> window.putLong(1, 0, 1),
                window -> window.accumulateLong(1, 0, 1, Op.SUM),
                window -> window.getAndAccumulateLong(1, 0, 1, Op.SUM),
                window -> window.compareAndExchangeLong(1, 0, 1, 2),
                window -> window.flush(1));
    }

    @ParameterizedTest
    @MethodSource("spins")
    void aRankThatSpinsOnMappedMemoryHearsOfAFailure(Consumer<Window> spin) {
        AtomicInteger blamed = new AtomicInteger(-1);
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(() -> Job.inJvm(2).timeout(Duration.ofMinutes(1)).run(world -> {
                    Window window = world.allocate(JAVA_LONG, 1);
                    window.lockAll();
                    spin.accept(window);
                    world.barrier();
                    if (world.rank() == 1) {
                        world.receive(0, 0, window.local());
                        throw new IOException("the victim's own failure");
                    }
                    try {
                        world.send(1, 0, window.local());
                        while (true) {
                            spin.accept(window);
                        }
                    } catch (RankFailedException e) {
                        blamed.set(e.rank());
                        throw e;
                    }
                }));
        assertThat(blamed).hasValue(1);
    }

    @Test
    void anIndexCountsTheWindowsElementsWhateverTheScalar() {
        Job.inJvm(1).run(world -> {
            Window ints = world.allocate(JAVA_INT, 5);
            Window longs = world.allocate(JAVA_LONG, 2);
            for (Window window : List.of(ints, longs)) {
                window.lockAll();
                window.putInt(0, 0, 1);
                window.putInt(0, 1, 2);
            }
            ints.putLong(0, 2, -1);
            assertThatIllegalArgumentException().isThrownBy(() -> ints.putLong(0, 1, 0));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> ints.putLong(0, 4, 0));
            assertThatIllegalArgumentException().isThrownBy(() -> longs.accumulateDouble(0, 0, 1, Op.XOR));
            assertThat(ints.local().toArray(JAVA_INT)).containsExactly(1, 2, -1, -1, 0);
            assertThat(longs.local().toArray(JAVA_INT)).containsExactly(1, 0, 2, 0);
        });
    }
}
