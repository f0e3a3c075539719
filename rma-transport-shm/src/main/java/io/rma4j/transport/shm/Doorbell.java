package io.rma4j.transport.shm;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pipe on which a rank sleeps until a frame arrives. Its peers reach the pipe through {@code /proc}, as they reach
 * nameless files, and write to it only when the rank's {@link ReceiveBlock} says that it is asleep.
 */
final class Doorbell {
    private static final int ATTEMPTS = 4;

    /** Finding the pipe means looking at every descriptor of the process, twice. */
    private static final int MAX_DESCRIPTORS = 128;

    private final Pipe pipe;
    private final Selector selector;
    private final ByteBuffer rings = ByteBuffer.allocate(256);

    private Doorbell(Pipe pipe, Selector selector) {
        this.pipe = pipe;
        this.selector = selector;
    }

    /** Makes a doorbell, and names it in {@code block}. */
    static Doorbell open(ReceiveBlock block) throws IOException {
        if (ProcFiles.descriptors().length > MAX_DESCRIPTORS) {
            throw new IOException("this process has too many descriptors to search them for a pipe");
        }
        return openInTurn(block);
    }

    /** The ranks of one JVM take turns, so as not to confuse their pipes. */
    private static synchronized Doorbell openInTurn(ReceiveBlock block) throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {

            // Java does not tell a pipe's descriptor. If only one pipe is new, no other thread has made one meanwhile.
            Set<Long> before = pipes().keySet();
            Pipe pipe = Pipe.open();
            Map<Long, Integer> made = pipes();
            made.keySet().removeAll(before);
            Selector selector = null;
            boolean kept = false;
            try {
                if (made.size() == 1) {
                    selector = Selector.open();
                    // An interrupt closes only blocking channels.
                    pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
                    Map.Entry<Long, Integer> ours = made.entrySet().iterator().next();
                    block.setDoorbell(ours.getValue(), ours.getKey());
                    Doorbell doorbell = new Doorbell(pipe, selector);
                    kept = true;
                    return doorbell;
                }
            } finally {
                if (!kept) {
                    release(pipe, selector);
                }
            }
        }
        throw new IOException("cannot tell this rank's pipe from those of other threads");
    }

    /** Returns a descriptor for the inode of each pipe of this process. */
    private static Map<Long, Integer> pipes() {
        Map<Long, Integer> pipes = new HashMap<>();
        for (String descriptor : ProcFiles.descriptors()) {
            String target = ProcFiles.link("/proc/self/fd/" + descriptor);
            if (target.startsWith("pipe:[")) {
                pipes.put(Long.parseLong(target, 6, target.length() - 1, 10), Integer.parseInt(descriptor));
            }
        }
        return pipes;
    }

    /** Wakes the process {@code pid}, which owns {@code block}. If that fails, its sleep ends at its time limit. */
    static void ring(long pid, ReceiveBlock block) {
        block.setAsleep(false);
        String path = ProcFiles.path(pid, block.doorbellDescriptor());
        String expected = "pipe:[" + block.doorbellInode() + "]";
        if (!ProcFiles.link(path).equals(expected)) {
            return;
        }
        // Opened for reading as well, a pipe never waits for its other end.
        try (RandomAccessFile pipe = new RandomAccessFile(path, "rw")) {
            // The owner may have closed the descriptor meanwhile, and its number may have gone to another file.
            if (ProcFiles.link(path).equals(expected)) {
                pipe.write(0);
            }
        } catch (IOException _) {
            // The owner has gone, which the liveness check reports.
        }
    }

    /** Blocks until a peer rings, {@link #wakeUp} is called, or the time has passed. */
    void await(long millis) throws IOException {
        try {
            if (selector.select(millis) > 0) {
                selector.selectedKeys().clear();
                while (pipe.source().read(rings.clear()) == rings.capacity()) {
                    // An empty pipe has room for every peer's ring, so no peer ever blocks on it.
                }
            }
        } catch (ClosedSelectorException e) {
            throw new IOException("the doorbell is closed", e);
        }
    }

    void wakeUp() {
        selector.wakeup();
    }

    void close() {
        release(pipe, selector);
    }

    private static void release(Pipe pipe, @Nullable Selector selector) {
        if (selector != null) {
            Store.release(selector);
        }
        Store.release(pipe.source());
        Store.release(pipe.sink());
    }
}
