package io.rma4j.internal.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import io.rma4j.Communicator;
import io.rma4j.DynamicWindow;
import io.rma4j.Mailbox;
import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.Window;
import io.rma4j.datatype.Datatype;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.runtime.RankRuntime;
import io.rma4j.internal.topology.Hosts;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/**
 * Whatever frames a peer sends, a rank serves them or blames that peer. It never fails by itself, and never touches a
 * byte outside the memory that it offered.
 */
public final class RecordFuzzer {
    private static final Config CONFIG = Config.load(Map.of(), Set.of(), new Properties(), Map.of());
    private static final int CONTEXTS = 5;
    private static final int PARTS = 5;
    private static final int PART = 32;

    private RecordFuzzer() {}

    public static void fuzzerTestOneInput(FuzzedDataProvider input) {
        Mirror mirror = new Mirror();
        RankRuntime rank = RankRuntime.attach(0, new Hosts(new int[] {0, 1}), CONFIG, mirror, mirror);
        long[] memory = new long[2 * PARTS * PART];
        try {
            leaveWorkUnfinished(rank.world(), mirror, memory);
            for (int frames = 0; frames < 8 && input.remainingBytes() > 0; frames++) {
                mirror.deliver(input.consumeInt(0, 15) == 0 ? input.consumeBytes(64) : record(input));
            }
            for (int polls = 0; polls < 64; polls++) {
                var _ = rank.engine().serve();
            }
            rank.engine().checkRunning();
        } catch (RankFailedException e) {
            // News of a failure may name anyone, and has no cause.
            if (e.rank() != 1 && e.getCause() != null) {
                throw e;
            }
        } finally {
            rank.fail(new Failure(0, RankFailedException.Kind.ABORTED, "the input has ended", null));
        }
        for (int i = 0; i < memory.length; i++) {
            if (i / PART % 2 == 1 && memory[i] != 0) {
                throw new AssertionError("a peer wrote element " + i + ", which was never offered");
            }
        }
    }

    /** Gives the replies something to match. Every other part of the memory is offered. */
    private static void leaveWorkUnfinished(Communicator world, Mirror mirror, long[] memory) {
        Window window = world.expose(JAVA_LONG, part(memory, 0));
        DynamicWindow dynamic = world.dynamicWindow(JAVA_LONG);
        var _ = dynamic.attach(part(memory, 1));
        window.fence();
        window.put(1, 0, Datatype.vector(4, 1, 2, Datatype.of(JAVA_LONG)), MemorySegment.ofArray(new long[4]));
        window.fence();
        dynamic.post(1);
        Mailbox box = world.mailbox((_, _, _, _, _) -> {});
        box.send(1, 0, 0);
        mirror.stopReflecting();
        var _ = box.poll();
        var _ = window.getAsync(1, 0, part(memory, 2));
        var _ = window.getAndAccumulateAsync(1, 0, part(memory, 3), part(memory, 3), Op.SUM);
        var _ = world.receiveAsync(Communicator.ANY_SOURCE, 0, part(memory, 4));
        var _ = world.sendAsync(1, 0, MemorySegment.ofArray(new long[2048]));
    }

    private static MemorySegment part(long[] memory, int number) {
        return MemorySegment.ofArray(memory).asSlice(2L * number * PART * Long.BYTES, PART * Long.BYTES);
    }

    /** A record with a valid header, so that most inputs reach a handler. */
    private static byte[] record(FuzzedDataProvider input) {
        MessageType type = input.pickValue(MessageType.values());
        int handle = input.consumeInt(0, CONTEXTS - 1);
        byte[] data = input.consumeBytes(input.consumeInt(0, 8) * Long.BYTES);
        ByteBuffer frame = ByteBuffer.allocate(Message.HEADER + type.wordBytes() + data.length)
                .order(ByteOrder.nativeOrder())
                .putLong(Message.header(type, type.wordBytes() + data.length, handle));
        for (int word = 0; word < type.wordBytes() / Long.BYTES; word++) {
            frame.putLong(
                    switch (input.consumeInt(0, 3)) {
                        case 0 -> input.consumeInt(0, 8) * (long) Long.BYTES;
                        case 1 -> input.consumeInt(-1, 1 << 21);
                        case 2 -> (long) data.length << 32 | input.consumeInt(0, 1 << 17);
                        default -> input.consumeLong();
                    });
        }
        return frame.put(data).array();
    }
}
