package io.rma4j.internal.sim.memory;

/** Hears from the agent of the loads and stores of every thread in the JVM, and picks out those of one run. */
public interface AccessListener {
    /** The system property by which the agent says that it is loaded. */
    String AGENT_PROPERTY = "io.rma4j.agent";

    /** What the program does to the bytes. */
    enum Mode {
        LOAD,
        STORE,
        /** A load in a loop that calls {@code Window.sync}, and nothing else of the library's. */
        POLL,
        /** A {@code VarHandle} access that may order other accesses. Which bytes of the range it reaches is not known. */
        ATOMIC
    }

    /** Returns whether the calling thread belongs to the run. */
    boolean ownsCurrentThread();

    /** Says that the calling thread, which belongs to the run, is about to access memory at a source line. */
    void access(Mode mode, AddressRange range, String line);
}
