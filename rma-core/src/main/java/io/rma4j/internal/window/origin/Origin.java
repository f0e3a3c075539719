package io.rma4j.internal.window.origin;

import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Routes;
import io.rma4j.internal.window.route.Synchroniser;
import io.rma4j.internal.window.wire.BulkRecord;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** What the handler routes of one window share: the objects that stand for their operations, which are used again. */
public final class Origin {
    public final Routes routes;

    private final ArrayDeque<PendingOperation> spare = new ArrayDeque<>(1);

    /** Where the pieces of scattered operations are put together. */
    private @Nullable ScatteredPiece piece;

    public Origin(Routes routes) {
        this.routes = routes;
    }

    /** Makes a handler route. Being declared here as a Route, its class is not loaded by jobs that have none. */
    public Route routeTo(int rank, Synchroniser synchroniser) {
        return new HandlerRoute(this, rank, synchroniser);
    }

    /** Like {@link #giveBack}, it needs the progress lock. */
    PendingOperation borrow(HandlerRoute route) {
        PendingOperation operation = spare.isEmpty() ? new PendingOperation(route) : spare.removeLast();
        return operation.reset(route);
    }

    void giveBack(PendingOperation operation) {
        if (spare.size() < BulkRecord.SLOTS) {
            spare.add(operation);
        }
    }

    ScatteredPiece piece() {
        piece = piece != null ? piece : new ScatteredPiece();
        return piece;
    }
}
