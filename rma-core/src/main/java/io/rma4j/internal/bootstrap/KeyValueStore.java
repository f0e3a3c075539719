package io.rma4j.internal.bootstrap;

import java.io.IOException;

/** What every launcher's protocol offers. Keys and values hold only letters, digits, '.', '-' and '_'. */
interface KeyValueStore {
    int rank();

    int size();

    /** Returns the most characters in a value. */
    int valueLimit();

    /** Stores a value that is not empty, under a key that is new to the whole job. */
    void put(String key, String value) throws IOException;

    /** Publishes this rank's puts. All ranks call it, but it need not wait for them: {@link #get} may wait instead. */
    void fence() throws IOException;

    /** Returns what {@code owner} put before the last fence. */
    String get(int owner, String key) throws IOException;

    /** Asks the launcher to end the job. Any thread may call it at any time. */
    void abort(int status, String reason) throws IOException;

    /** Tells the launcher that this rank has finished in good order. */
    void finish() throws IOException;

    /** Lets go, ending a call in progress if it can. Any thread may call it, more than once. */
    void release();
}
