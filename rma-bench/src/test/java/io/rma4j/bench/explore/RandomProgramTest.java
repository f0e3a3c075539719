package io.rma4j.bench.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rma4j.Communicator;
import io.rma4j.Window;
import io.rma4j.sim.Simulator;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class RandomProgramTest {
    @Test
    void hundredsOfProgramsMatchTheModelInTheSimulator() {
        for (long seed = 0; seed < 200; seed++) {
            RandomProgram program = new RandomProgram(seed);
            assertThatCode(program::simulate).as("seed %d: %s", seed, program).doesNotThrowAnyException();
        }
    }

    @Test
    void someMatchItOnMixedTransports() {
        for (long seed = 0; seed < 5; seed++) {
            RandomProgram program = new RandomProgram(seed);
            assertThatCode(() -> program.runOn("auto"))
                    .as("seed %d: %s", seed, program)
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void aSeedGivesTheSameProgramEachTime() {
        assertThat(new RandomProgram(7)).hasToString(new RandomProgram(7).toString());
        assertThat(new RandomProgram(7)).doesNotHaveToString(new RandomProgram(8).toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"putLong", "accumulate", "broadcast"})
    void aLibraryThatLosesOneKindOfCallIsCaught(String lost) {
        assertThat(LongStream.range(0, 300)
                        .mapToObj(RandomProgram::new)
                        .map(program -> catchThrowable(() -> Simulator.of(program.ranks())
                                .run(world -> program.run(losing(lost, Communicator.class, world)))))
                        .filter(Objects::nonNull)
                        .findFirst())
                .hasValueSatisfying(failure -> assertThat(failure).hasMessageContaining("but the model has"));
    }

    /** Wraps a communicator or a window, and the windows that it makes, so that one method does nothing. */
    private static <T> T losing(String lost, Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    try {
                        Object result = method.getName().equals(lost) ? null : method.invoke(real, arguments);
                        return method.getReturnType() == Window.class
                                ? losing(lost, Window.class, (Window) result)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
