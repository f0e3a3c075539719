package io.rma4j.behaviour;

/** What a case needs that not every {@link Runner} gives. */
public enum Need {
    /** It starts threads, blocks outside the library, or relies on a real clock. */
    REAL_THREADS,
    /** Its ranks share Java objects, or it fails or closes the world, so it needs a job of its own in this JVM. */
    OWN_JOB,
    /** It makes unordered accesses on purpose, which a race checker would rightly report. */
    RACES
}
