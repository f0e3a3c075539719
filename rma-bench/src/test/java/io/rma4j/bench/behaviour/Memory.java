package io.rma4j.bench.behaviour;

/** Where a case's windows get their memory. */
public enum Memory {
    ALLOCATE,
    EXPOSE
}
