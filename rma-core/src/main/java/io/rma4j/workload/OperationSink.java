package io.rma4j.workload;

/** Receives a running skeleton's operations. The default methods report the calls that produced them. */
@FunctionalInterface
interface OperationSink {
    void accept(Operation operation);

    default void computed(long cycles) {}

    default void beginCollective(boolean isBarrier) {}

    default void endCollective() {}
}
