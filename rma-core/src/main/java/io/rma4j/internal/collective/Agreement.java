package io.rma4j.internal.collective;

import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.RmaException;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Failure;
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

    /**
     * Ends the making of a context, and is the barrier after which records may be sent to it. It returns if no rank has
     * a problem. Otherwise a rank throws its own, or one like the lowest failing rank's.
     */
    public static void conclude(CollectiveCalls collectives, CollectiveKind call, @Nullable RuntimeException problem) {
        Context context = collectives.context();
        int size = context.size();
        int failed;
        try {
            failed = (int) collectives.allReduce(Element.INT, problem == null ? size : context.rank(), Op.MIN);
        } catch (IllegalStateException closed) {
            // Other ranks may have got through, and would wait for ever for this one in what they made.
            int rank = context.engine().rank();
            String reason = "rank " + rank + " closed a communicator while another thread was in " + call.label;
            context.engine().fail(new Failure(rank, RankFailedException.Kind.PROTOCOL, reason, closed));
            throw closed;
        }
        if (failed < size) {
            RuntimeException shared = share(collectives, call, failed, problem);
            // A rank may have died after it agreed, and taken with it the memory that another could then not map.
            // This step cannot end without that rank, so its death is thrown in place of the consequence.
            collectives.minimise(call, new long[1]);
            throw shared;
        }
    }

    /** Returns what to throw, once all ranks know that {@code failed} has a problem. */
    public static RuntimeException share(
            CollectiveCalls collectives, CollectiveKind call, int failed, @Nullable RuntimeException problem) {
        byte[] note = new byte[1 + MAX_TEXT];
        if (problem != null) {
            byte[] text = String.valueOf(problem.getMessage()).getBytes(StandardCharsets.UTF_8);
            System.arraycopy(text, 0, note, 1, Math.min(text.length, MAX_TEXT));
            note[0] = problem instanceof IllegalArgumentException
                    ? ARGUMENT
                    : problem instanceof IllegalStateException ? STATE : 0;
        }
        MemorySegment bytes = MemorySegment.ofArray(note);
        collectives.run(new Collective(CollectiveKind.BROADCAST, bytes, bytes)
                .rootedAt(failed)
                .partOf(call));
        if (problem != null) {
            return problem;
        }
        String text = new String(Arrays.copyOfRange(note, 1, note.length), StandardCharsets.UTF_8).trim();
        String message = text.startsWith("rank ") ? text : "rank " + failed + ": " + text;
        // The cause tells a job that ends over this copy which rank it began at.
        Context context = collectives.context();
        Throwable cause = context.engine().blame(context.group().member(failed), message);
        return switch (note[0]) {
            case ARGUMENT -> new IllegalArgumentException(message, cause);
            case STATE -> new IllegalStateException(message, cause);
            default -> new RmaException(message, cause);
        };
    }
}
