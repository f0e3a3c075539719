package io.rma4j.internal.runtime;

import io.rma4j.RmaException;
import io.rma4j.internal.engine.ResourceOwner;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** The windows, communicators and files that a rank has open. Any thread may call it. */
final class Resources implements ResourceOwner {
    private final SequencedSet<AutoCloseable> open = new LinkedHashSet<>();
    private boolean closed;

    @Override
    public void adopt(AutoCloseable resource) {
        synchronized (this) {
            if (!closed) {
                open.add(resource);
                return;
            }
        }
        // Another thread closed the world while this was being made, and the other ranks may be using it.
        var _ = close(resource);
    }

    @Override
    public synchronized void disown(AutoCloseable resource) {
        open.remove(resource);
    }

    /** Closes everything, the newest first, and returns the first error. */
    @Nullable
    RuntimeException closeAll() {
        RuntimeException first = null;
        for (AutoCloseable resource = takeNewest(); resource != null; resource = takeNewest()) {
            RuntimeException error = close(resource);
            first = first == null ? error : first;
        }
        return first;
    }

    private static @Nullable RuntimeException close(AutoCloseable resource) {
        try {
            resource.close();
            return null;
        } catch (Exception e) {
            return e instanceof RuntimeException unchecked ? unchecked : new RmaException(e.toString(), e);
        }
    }

    private synchronized @Nullable AutoCloseable takeNewest() {
        closed = true;
        return open.isEmpty() ? null : open.removeLast();
    }
}
