package io.rma4j.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.rma4j.RankFailedException;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.runtime.RankRuntime;
import io.rma4j.internal.topology.Hosts;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which rank is named when a handler of rank 0 throws over a record from rank 1. */
class BlameTest {
    static List<RuntimeException> localFaults() {
        return List.of(
                new IllegalArgumentException("ours"),
                new IndexOutOfBoundsException("ours"),
                new ArithmeticException("ours"),
                new IllegalStateException("ours"));
    }

    @ParameterizedTest
    @MethodSource("localFaults")
    void aLocalFaultNeverNamesTheSender(RuntimeException fault) {
        RankFailedException failure = failureAfter(fault);
        assertThat(failure.rank()).isZero();
        assertThat(failure).hasCause(fault).hasMessageNotContaining("rank 1");
    }

    @Test
    void aRefusedRecordNamesItsSender() {
        RankFailedException failure = failureAfter(Message.malformed("it is wrong"));
        assertThat(failure.rank()).isOne();
        assertThat(failure).hasMessage("rank 1 sent rank 0 a malformed message: it is wrong");
    }

    private static RankFailedException failureAfter(RuntimeException thrown) {
        Mirror mirror = new Mirror();
        mirror.stopReflecting();
        Config config = Config.load(Map.of(), Set.of(), new Properties(), Map.of());
        Engine engine = RankRuntime.attach(0, new Hosts(new int[] {0, 1}), config, mirror, mirror)
                .engine();
        Context context = new Context(engine, "window");
        context.on(MessageType.POST, _ -> {
            throw thrown;
        });
        engine.bind(context);
        mirror.deliver(ByteBuffer.allocate(Message.HEADER)
                .order(ByteOrder.nativeOrder())
                .putLong(Message.header(MessageType.POST, 0, context.handle()))
                .array());
        assertThat(engine.serve()).isTrue();
        return catchThrowableOfType(RankFailedException.class, engine::checkRunning);
    }
}
