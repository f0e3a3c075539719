package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.RmaException;
import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes a step fail on all ranks or none, without breaking the communicator. */
public final class Agreement {
    private static final int MAX_TEXT = 1024;
    private static final byte ARGUMENT = 1;
    private static final byte STATE = 2;

    private Agreement() {}

    /** Returns if no rank has a problem. Otherwise a rank throws its own, or one like the lowest failing rank's. */
    public static void requireNone(Collectives collectives, Call call, @Nullable RuntimeException problem) {
        int size = collectives.context().size();
        int rank = collectives.context().rank();
        int failed = (int) collectives.allReduce(Element.INT, problem == null ? size : rank, Op.MIN);
        if (failed < size) {
            throw share(collectives, call, failed, problem);
        }
    }

    /** Returns what to throw, once all ranks know that {@code failed} has a problem. */
    public static RuntimeException share(
            Collectives collectives, Call call, int failed, @Nullable RuntimeException problem) {
        byte[] note = new byte[1 + MAX_TEXT];
        if (problem != null) {
            byte[] text = String.valueOf(problem.getMessage()).getBytes(StandardCharsets.UTF_8);
            System.arraycopy(text, 0, note, 1, Math.min(text.length, MAX_TEXT));
            note[0] = problem instanceof IllegalArgumentException
                    ? ARGUMENT
                    : problem instanceof IllegalStateException ? STATE : 0;
        }
        collectives.broadcast(call, failed, MemorySegment.ofArray(note));
        if (problem != null) {
            return problem;
        }
        String text = new String(Arrays.copyOfRange(note, 1, note.length), StandardCharsets.UTF_8).trim();
        String message = text.startsWith("rank ") ? text : "rank " + failed + ": " + text;
        return switch (note[0]) {
            case ARGUMENT -> new IllegalArgumentException(message);
            case STATE -> new IllegalStateException(message);
            default -> new RmaException(message);
        };
    }
}
