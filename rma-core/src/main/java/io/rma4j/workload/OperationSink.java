package io.rma4j.workload;

/** Receives a running skeleton's operations. The default methods report the calls that produced them. */
@FunctionalInterface
interface OperationSink {
    void accept(Operation operation);

    default void computed(long cycles) {}

    default void beginBarrier() {}

    default void beginAllReduce() {}

    default void endCollective() {}
}
