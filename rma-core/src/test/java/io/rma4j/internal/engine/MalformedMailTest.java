package io.rma4j.internal.engine;

import static io.rma4j.internal.engine.MessageType.MAIL;
import static io.rma4j.internal.engine.MessageType.MAIL_ANSWER;
import static io.rma4j.internal.engine.MessageType.MAIL_COUNTS;
import static io.rma4j.internal.engine.MessageType.MAIL_CREDIT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Named.named;

import io.rma4j.Mailbox;
import io.rma4j.RankFailedException;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.runtime.RankRuntime;
import io.rma4j.internal.topology.Hosts;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A mailbox checks every field of what arrives, and blames the sender before any handler sees it. */
class MalformedMailTest {
    /** The job and the world have the handles before it. */
    private static final int HANDLE = 2;

    /** The first word of a run of one message of eight bytes. */
    private static final long ONE_LONG = 8L << 32 | 1;

    private static final byte[] WELL_FORMED = record(MAIL, 0, 2, 1, 0, ONE_LONG, 42);

    private final Mirror mirror = new Mirror();
    private final List<Long> handled = new ArrayList<>();
    private final RankRuntime rank = RankRuntime.attach(
            0,
            new Hosts(new int[] {0, 1}),
            Config.load(Map.of(), Set.of(), new Properties(), Map.of()),
            mirror,
            mirror);
    private final Mailbox box = rank.world().mailbox((_, _, data, at, _) -> handled.add(data.get(JAVA_LONG, at)));

    static List<Named<List<byte[]>>> malformed() {
        return List.of(
                one("a later phase", MAIL, 1, 2, 1, 0, ONE_LONG, 42),
                one("an earlier phase", MAIL, -1, 2, 1, 0, ONE_LONG, 42),
                one("no length", MAIL, 0, 0, 0, 0),
                one("too great a length", MAIL, 0, 1 << 20, 1, 0, ONE_LONG, 42),
                one("a length that overflows", MAIL, 0, (1L << 32) + 2, 1, 0, ONE_LONG, 42),
                one("more data than the length", MAIL, 0, 2, 1, 0, ONE_LONG, 42, 43),
                one("no data", MAIL, 0, 2, 1, 0),
                one("a wrong count", MAIL, 0, 2, 2, 0, ONE_LONG, 42),
                one("a count that overflows", MAIL, 0, 2, (1L << 32) + 1, 0, ONE_LONG, 42),
                one("a piece out of order", MAIL, 0, 2, 1, 8, 42),
                one("a run past the end", MAIL, 0, 2, 2, 0, ONE_LONG + 1, 42),
                one("a run of nothing", MAIL, 0, 1, 0, 0, ONE_LONG - 1),
                one("a negative message length", MAIL, 0, 2, 1, 0, -8L << 32 | 1, 42),
                named(
                        "pieces that disagree",
                        List.of(record(MAIL, 0, 2, 1, 0, ONE_LONG), record(MAIL, 0, 3, 1, 8, 42))),
                named("batches without credit", Collections.nCopies(10_000, WELL_FORMED)),
                one("credit that was never taken", MAIL_CREDIT, 1 << 10, 0),
                one("a lowered limit", MAIL_CREDIT, 0, -1),
                one("counts of another round", MAIL_COUNTS, 1, 0, 0),
                one("a negative count", MAIL_COUNTS, 0, -1, 0),
                named("counts given twice", Collections.nCopies(2, record(MAIL_COUNTS, 0, 0, 0))),
                one("an answer from a child", MAIL_ANSWER, 0, 1));
    }

    @Test
    void aWellFormedBatchIsHandled() {
        deliver(List.of(WELL_FORMED));
        assertThat(box.poll()).isTrue();
        assertThat(handled).containsExactly(42L);
    }

    @ParameterizedTest
    @MethodSource("malformed")
    void aMalformedRecordNamesItsSender(List<byte[]> frames) {
        deliver(frames);
        assertThatExceptionOfType(RankFailedException.class)
                .isThrownBy(box::poll)
                .withMessageContaining("rank 1 sent rank 0 a malformed message");
        assertThat(handled).isEmpty();
    }

    private void deliver(List<byte[]> frames) {
        box.send(1, 0, 0);
        mirror.stopReflecting();
        assertThat(box.poll()).isFalse();
        for (byte[] frame : frames) {
            mirror.deliver(frame);
            var _ = rank.engine().serve();
        }
    }

    private static Named<List<byte[]>> one(String name, MessageType type, long... words) {
        return named(name, List.of(record(type, words)));
    }

    private static byte[] record(MessageType type, long... words) {
        ByteBuffer frame = ByteBuffer.allocate(Message.HEADER + words.length * Long.BYTES)
                .order(ByteOrder.nativeOrder())
                .putLong(Message.header(type, words.length * Long.BYTES, HANDLE));
        frame.asLongBuffer().put(words);
        return frame.array();
    }
}
