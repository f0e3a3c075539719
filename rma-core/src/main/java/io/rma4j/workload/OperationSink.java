package io.rma4j.workload;

/** Where a running skeleton's operations go. The default methods tell what the operations alone do not show. */
@FunctionalInterface
interface OperationSink {
    void accept(Operation operation);

    default void computed(long cycles) {}

    default void beginBarrier() {}

    default void beginAllReduce() {}

    default void endCollective() {}
}
