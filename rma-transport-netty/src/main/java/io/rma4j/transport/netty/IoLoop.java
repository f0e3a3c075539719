package io.rma4j.transport.netty;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.nio.NioIoOps;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.netty.util.internal.logging.InternalLoggerFactory;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Finds the sockets that are ready, with Netty's I/O handler run by whoever holds the transport's lock. A second
 * selector watches the same sockets for {@link #await}, the one method that is called without that lock.
 */
final class IoLoop {
    private static final IoHandlerFactory NETTY = loadNetty();

    private final CallingThread caller = new CallingThread();
    private final ArrayDeque<Watch> ready = new ArrayDeque<>();
    private final ReentrantLock sleeping = new ReentrantLock();
    private final Selector sleeper;
    private final IoHandler handler;

    private volatile boolean due;
    private volatile boolean woken;
    private boolean holdsClosedSockets;

    /**
     * Our jar holds its own copy of Netty under another package name, and the build renames the property below with it.
     * So neither that nor the logger concerns a Netty that the program uses.
     */
    private static IoHandlerFactory loadNetty() {
        InternalLoggerFactory.setDefaultFactory(new NettyLogger.Factory());
        // Netty would spend 100 ms on probing the platform, only to find that it may not patch the JDK's selector.
        String property = "io.netty.noKeySetOptimization";
        System.setProperty(property, "true");
        try {
            return NioIoHandler.newFactory();
        } finally {
            System.clearProperty(property);
        }
    }

    IoLoop() throws IOException {
        sleeper = Selector.open();
        try {
            handler = NETTY.newHandler(caller);
        } catch (RuntimeException e) {
            sleeper.close();
            throw new IOException("cannot open a selector: " + Objects.requireNonNullElse(e.getCause(), e), e);
        }
        handler.initialize();
    }

    /** Takes over {@code channel}, and runs {@code action} from {@link #select} whenever it is ready. */
    Watch watch(SelectableChannel channel, NioIoOps interest, Runnable action) throws IOException {
        try {
            // An interrupt closes only blocking channels.
            channel.configureBlocking(false);
            Watch watch = new Watch(channel, action);
            watch.want(interest);
            return watch;
        } catch (Exception e) {
            release(channel);
            throw e instanceof IOException failure ? failure : new IOException(e);
        }
    }

    /** Returns whether there is reason to {@link #select} now, however recent the last time was. */
    boolean isDue() {
        return due;
    }

    /** Ends the current or the next wait, whatever polls come first. Any thread may call it. */
    void wakeUp() {
        woken = true;
        wakeSleeper();
    }

    /** Notes that the next poll has work, and ends a wait. */
    void makeDue() {
        due = true;
        wakeSleeper();
    }

    private void wakeSleeper() {
        if (sleeping.isLocked()) {
            sleeper.wakeup();
        }
    }

    void select() {
        if (due) {
            due = false;
        }
        if (holdsClosedSockets) {
            releaseClosedSockets();
        }
        handler.run(caller);
        // Actions run out here, because Netty answers an exception in its loop with a second's sleep.
        for (Watch watch = ready.poll(); watch != null; watch = ready.poll()) {
            if (watch.channel.isOpen()) {
                watch.action.run();
            }
        }
    }

    /** A closed socket keeps its descriptor until each of its selectors has run. */
    private void releaseClosedSockets() {
        if (!sleeping.tryLock()) {
            sleeper.wakeup();
            return;
        }
        try {
            sleeper.selectNow();
            holdsClosedSockets = false;
        } catch (IOException _) {
            // The next call tries again, and close releases everything.
        } finally {
            sleeping.unlock();
        }
    }

    /** Blocks until a socket is ready or {@code millis} have passed; with zero, it only looks. See {@link Transport#await}. */
    boolean await(long millis) {
        // A selector does not block while its thread's interrupt flag is set.
        boolean interrupted = Thread.interrupted();
        sleeping.lock();
        try {
            sleeper.selectedKeys().clear();
            if (!due && !woken && (millis > 0 ? sleeper.select(millis) : sleeper.selectNow()) > 0) {
                due = true;
            }
            boolean ended = millis > 0 || due || woken;
            woken = false;
            return ended && sleeper.isOpen();
        } catch (IOException | ClosedSelectorException e) {
            return false;
        } finally {
            sleeping.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Closes every socket, and both selectors. */
    void close() {
        if (sleeper.isOpen()) {
            for (SelectionKey key : List.copyOf(sleeper.keys())) {
                release(key.channel());
            }
        }
        release(sleeper);
        handler.destroy();
    }

    /** Tells the other end that nothing more will come. */
    static void shutDownOutput(SocketChannel socket) {
        try {
            socket.shutdownOutput();
        } catch (IOException _) {
            // The connection is broken already.
        }
    }

    static void release(Closeable descriptor) {
        try {
            descriptor.close();
        } catch (IOException _) {
            // The descriptor is gone even so.
        }
    }

    /** One socket's place in both selectors. */
    final class Watch implements NioIoHandle {
        private final SelectableChannel channel;
        private final IoRegistration registration;
        private final SelectionKey sleeperKey;

        private Runnable action;
        private int interest;

        private Watch(SelectableChannel channel, Runnable action) throws Exception {
            this.channel = channel;
            this.action = action;
            this.sleeperKey = channel.register(sleeper, 0);
            this.registration = handler.register(this);
        }

        void handOver(Runnable newAction) {
            action = newAction;
        }

        void want(NioIoOps ops) {
            if (interest != ops.value()) {
                interest = ops.value();
                registration.submit(ops);
                sleeperKey.interestOps(interest);
                // A selector notices a change only when it starts to wait.
                wakeSleeper();
            }
        }

        @Override
        public SelectableChannel selectableChannel() {
            return channel;
        }

        @Override
        public void handle(IoRegistration source, IoEvent event) {
            ready.add(this);
        }

        @Override
        public void close() {
            if (channel instanceof SocketChannel socket && socket.isConnected()) {
                // The other end should hear now, not when the descriptor is released.
                shutDownOutput(socket);
            }
            registration.cancel();
            release(channel);
            holdsClosedSockets = true;
            makeDue();
        }
    }

    /** Tells Netty that the calling thread is the event loop, and must not block. */
    private static final class CallingThread implements ThreadAwareExecutor, IoHandlerContext {
        @Override
        public boolean isExecutorThread(Thread thread) {
            return true;
        }

        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public boolean canBlock() {
            return false;
        }

        @Override
        public long delayNanos(long now) {
            return 0;
        }

        @Override
        public long deadlineNanos() {
            return -1;
        }
    }
}
