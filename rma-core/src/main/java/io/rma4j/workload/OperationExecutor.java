package io.rma4j.workload;

import io.rma4j.Communicator;
import io.rma4j.Request;
import java.lang.foreign.MemorySegment;
import java.util.function.DoubleConsumer;

/** Carries out one rank's operations on a communicator. Nobody reads what arrives, so all receives share one buffer. */
final class OperationExecutor implements OperationSink {
    private static final int MOST_UNFINISHED_SENDS = 1 << 16;

    private final Communicator world;
    private final MemorySegment payload;
    private final MemorySegment received;
    private final DoubleConsumer delays;
    private final PendingMessages sends = new PendingMessages(MOST_UNFINISHED_SENDS);
    // Only the communicator limits receives: waiting for one here could delay a send that its sender is waiting for.
    private final PendingMessages receives = new PendingMessages(Integer.MAX_VALUE);
    // Buffered sends have no request number, so they are filed under negative ones.
    private long bufferedSends;

    OperationExecutor(Communicator world, MemorySegment payload, MemorySegment received, DoubleConsumer delays) {
        this.world = world;
        this.payload = payload;
        this.received = received;
        this.delays = delays;
    }

    @Override
    public void accept(Operation operation) {
        switch (operation) {
            case Operation.Send send -> sends.add(--bufferedSends, start(send.target(), send.tag(), send.bytes()));
            case Operation.SendAsync send -> sends.add(send.request(), start(send.target(), send.tag(), send.bytes()));
            case Operation.Receive receive -> world.receive(receive.source(), receive.tag(), received);
            case Operation.ReceiveAsync receive ->
                receives.add(receive.request(), world.receiveAsync(receive.source(), receive.tag(), received));
            case Operation.Wait wait -> await(wait.request());
            case Operation.WaitAll wait -> wait.requests().forEach(this::await);
            case Operation.Delay delay -> delays.accept(delay.seconds());
            case Operation.End _ -> {
                receives.awaitAll();
                sends.awaitAll();
            }
        }
    }

    private Request start(int target, int tag, long bytes) {
        return world.sendAsync(target, tag, payload.asSlice(0, bytes));
    }

    private void await(long request) {
        receives.await(request);
        sends.await(request);
    }
}
