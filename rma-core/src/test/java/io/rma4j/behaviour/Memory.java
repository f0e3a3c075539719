package io.rma4j.behaviour;

/** Where a case's windows get their memory. */
public enum Memory {
    ALLOCATE,
    EXPOSE
}
