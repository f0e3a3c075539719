package io.rma4j.workload;

/** Adds up the operations of any number of ranks, one after another. */
final class TotalsCounter implements OperationSink {
    private long sends;
    private long bytesSent;
    private long receives;
    private long allReduces;
    private long barriers;
    private long cycles;
    private long expandedSends;
    private long expandedBytesSent;
    private boolean inCollective;

    @Override
    public void accept(Operation operation) {
        switch (operation) {
            case Operation.Send send -> sent(send.bytes());
            case Operation.SendAsync send -> sent(send.bytes());
            case Operation.Receive _, Operation.ReceiveAsync _ -> receives += inCollective ? 0 : 1;
            default -> {}
        }
    }

    @Override
    public void computed(long more) {
        cycles = sum(cycles, more, "cycles");
    }

    @Override
    public void beginCollective(boolean isBarrier) {
        barriers += isBarrier ? 1 : 0;
        allReduces += isBarrier ? 0 : 1;
        inCollective = true;
    }

    @Override
    public void endCollective() {
        inCollective = false;
    }

    Totals totals() {
        return new Totals(sends, bytesSent, receives, allReduces, barriers, cycles, expandedSends, expandedBytesSent);
    }

    private void sent(long bytes) {
        expandedSends++;
        expandedBytesSent = sum(expandedBytesSent, bytes, "bytes");
        if (!inCollective) {
            sends++;
            bytesSent += bytes;
        }
    }

    private static long sum(long total, long more, String unit) {
        if (more > Long.MAX_VALUE - total) {
            throw new ArithmeticException("the workload's " + unit + " add up to more than " + Long.MAX_VALUE);
        }
        return total + more;
    }
}
