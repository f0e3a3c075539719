package io.rma4j.transport.ucx;

import static io.rma4j.transport.ucx.NativeFunction.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/**
 * One rank's UCX context and worker: the only class that knows UCX's functions and the layout of its structures. Those
 * have only grown since release 1.13, and each begins with a mask of the fields that are set.
 *
 * <p>An operation returns a <i>result</i>: zero if it is done, a negative status if it has failed, and otherwise the
 * address of a request, for {@link #test}. Calls come one at a time, but for {@link #await} and {@link #wakeUp}.
 * Any call on an endpoint may find that it has failed, and call back.
 */
final class UcxWorker {
    static final int OK = 0;
    static final int IN_PROGRESS = 1;

    /** The flag by which a message of any size goes at once, so that its receiver never has to fetch it. */
    static final int SEND_EAGERLY = 2;

    private static final int FEATURE_RMA = 2;
    private static final int FEATURE_WAKEUP = 16;
    private static final int FEATURE_ACTIVE_MESSAGES = 64;
    private static final int THREAD_MODE_SERIALIZED = 1;
    private static final int IGNORE_REQUEST_LEAK = 1;
    private static final int REPORT_PEER_FAILURE = 1;
    private static final int WHOLE_PERSISTENT_MESSAGES = 3;
    private static final int MESSAGE_ID = 0;
    private static final int POLLIN = 1;

    // The first word of a ucp_request_param_t is a mask of 32 bits, and the second holds the operation's flags.
    private static final int HAS_FLAGS = 1 << 4;
    private static final int HAS_REGISTRATION = 1 << 8;
    private static final int REGISTRATION_AT = 64;
    private static final int CLOSE_BY_FORCE = 1;

    private static final int STRUCTURE_BYTES = 512;
    private static final int DESCRIPTION_BYTES = 16 << 10;

    /** Serialises the calls of UCX, since {@link #await} makes one without the progress lock. */
    private final CallLock calls = new CallLock();

    /** Keeps the worker from being destroyed under {@link #await} and {@link #wakeUp}. */
    private final CallLock life = new CallLock();

    private final UcxLibrary library;
    private final NativeFunction statusText;
    private final NativeFunction progress;
    private final NativeFunction arm;
    private final NativeFunction send;
    private final NativeFunction release;
    private final NativeFunction put;
    private final NativeFunction get;
    private final NativeFunction flush;
    private final NativeFunction checkRequest;
    private final NativeFunction freeRequest;
    private final NativeFunction closeEndpoint;
    private final NativeFunction printEndpoint;
    private final NativeFunction destroyKey;
    private final NativeFunction unmap;
    private final NativeFunction signal;
    private final NativeFunction destroyWorker;
    private final NativeFunction cleanUp;
    private final NativeFunction ppoll = NativeFunction.ofLibc("ppoll");

    /** The collector frees this memory, since a thread may still be in {@link #await} when the worker closes. */
    private final Arena structures = Arena.ofAuto();

    private final MemorySegment parameters = structures.allocate(STRUCTURE_BYTES, Long.BYTES);
    private final MemorySegment answers = structures.allocate(JAVA_LONG, 2);
    private final MemorySegment pollDescriptor = structures.allocate(JAVA_INT, 2);
    private final MemorySegment pollTimeout = structures.allocate(JAVA_LONG, 2);
    private final long flushParameters = keepParameters(0, 0);
    private final long closeParameters = keepParameters(CLOSE_BY_FORCE, 0);

    private long context;
    private long worker;
    private long callback;

    UcxWorker(UcxLibrary library) throws IOException {
        this.library = library;
        statusText = function("ucs_status_string");
        progress = function("ucp_worker_progress");
        arm = function("ucp_worker_arm");
        send = function("ucp_am_send_nbx");
        release = function("ucp_am_data_release");
        put = function("ucp_put_nbx");
        get = function("ucp_get_nbx");
        flush = function("ucp_ep_flush_nbx");
        checkRequest = function("ucp_request_check_status");
        freeRequest = function("ucp_request_free");
        closeEndpoint = function("ucp_ep_close_nbx");
        printEndpoint = function("ucp_ep_print_info");
        destroyKey = function("ucp_rkey_destroy");
        unmap = function("ucp_mem_unmap");
        signal = library.function("ucp_worker_signal"); // Any thread may call it at any time.
        destroyWorker = function("ucp_worker_destroy");
        cleanUp = function("ucp_cleanup");
    }

    /** Opens the devices, and returns the worker's address. The worker must be closed even if this throws. */
    byte[] open(int ranks, boolean rdma, long callbackFunction) throws IOException {
        callback = callbackFunction;
        long features = FEATURE_ACTIVE_MESSAGES | FEATURE_WAKEUP | (rdma ? FEATURE_RMA : 0);
        long ucpParams = structure(1 | 1 << 6, features);
        parameters.set(JAVA_LONG, 56, ranks); // estimated_num_eps
        checkDevice(function("ucp_init_version")
                .call(UcxLibrary.MAJOR, UcxLibrary.MINOR, ucpParams, 0, answers.address(), 0, 0));
        context = answer(0);
        UcxLibrary.requireLockableMemory();

        long workerParams = structure(1 | 1 << 5, 0);
        parameters.set(JAVA_INT, 8, THREAD_MODE_SERIALIZED);
        parameters.set(JAVA_LONG, 168, IGNORE_REQUEST_LEAK);
        checkDevice(function("ucp_worker_create").call(context, workerParams, answers.address()));
        worker = answer(0);

        long handlerParams = structure(1 | 2 | 4 | 8, 0);
        parameters.set(JAVA_INT, 8, MESSAGE_ID);
        parameters.set(JAVA_INT, 12, WHOLE_PERSISTENT_MESSAGES);
        parameters.set(JAVA_LONG, 16, callback);
        parameters.set(JAVA_LONG, 24, UcxCallbacks.MESSAGE);
        checkDevice(function("ucp_worker_set_am_recv_handler").call(worker, handlerParams));

        checkDevice(function("ucp_worker_get_efd").call(worker, pollDescriptor.address()));
        pollDescriptor.set(JAVA_INT, Integer.BYTES, POLLIN);
        return queryAddress();
    }

    private byte[] queryAddress() throws IOException {
        checkDevice(function("ucp_worker_query").call(worker, structure(1 | 2, 0)));
        long address = parameters.get(JAVA_LONG, 16);
        byte[] bytes = MEMORY.asSlice(address, parameters.get(JAVA_LONG, 24)).toArray(JAVA_BYTE);
        function("ucp_worker_release_address").call(worker, address);
        if (parameters.get(JAVA_INT, 8) < THREAD_MODE_SERIALIZED) {
            throw new IOException("this UCX serves only one thread; use one that was configured with --enable-mt");
        }
        return bytes;
    }

    /** Returns a new endpoint. If the peer fails later, the callback gets {@code peer} as its argument. */
    long connect(int peer, byte[] address) throws IOException {
        UcxCallbacks.reserveStack();
        try (Arena arena = Arena.ofConfined()) {
            long endpointParams =
                    structure(1 | 2 | 4, arena.allocateFrom(JAVA_BYTE, address).address());
            parameters.set(JAVA_INT, 16, REPORT_PEER_FAILURE);
            parameters.set(JAVA_LONG, 24, callback);
            parameters.set(JAVA_LONG, 32, peer);
            check(function("ucp_ep_create").call(worker, endpointParams, answers.address()), "connect");
            return answer(0);
        }
    }

    /** Returns the text in which UCX names an endpoint's transports, since release 1.13 has no query for them. */
    String describeEndpoint(long endpoint) {
        try (Arena arena = Arena.ofConfined()) {
            // The last byte stays zero, and so ends a text that is cut short.
            MemorySegment text = arena.allocate(DESCRIPTION_BYTES + 1);
            long mode = arena.allocateFrom("w").address();
            NativeFunction close = NativeFunction.ofLibc("fclose");
            // The C library writes to an open stream at exit, so an overflow must not come before this one is closed.
            UcxCallbacks.reserveStack();
            long stream = NativeFunction.ofLibc("fmemopen").call(text.address(), DESCRIPTION_BYTES, mode);
            if (stream != 0) {
                printEndpoint.call(endpoint, stream);
                close.call(stream);
            }
            return text.getString(0);
        }
    }

    /** Registers memory with the devices, and returns the registration. */
    long register(MemorySegment memory) throws IOException {
        long mapParams = structure(1 | 2, memory.address());
        parameters.set(JAVA_LONG, 16, memory.byteSize());
        byte status = (byte) function("ucp_mem_map").call(context, mapParams, answers.address());
        if (status != OK) {
            throw new IOException("UCX cannot register " + (memory.byteSize() >> 10) + " KiB (" + describe(status) + ")"
                    + UcxLibrary.lockLimitAdvice());
        }
        return answer(0);
    }

    void unregister(long registration) {
        unmap.call(context, registration);
    }

    /** Returns what a peer needs, beside the address, to reach registered memory. */
    byte[] packKey(long registration) throws IOException {
        long at = answers.address();
        check(function("ucp_rkey_pack").call(context, registration, at, at + Long.BYTES, 0, 0, 0), "make a key");
        byte[] key = MEMORY.asSlice(answer(0), answer(1)).toArray(JAVA_BYTE);
        function("ucp_rkey_buffer_release").call(answer(0));
        return key;
    }

    long unpackKey(long endpoint, byte[] key) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            long packed = arena.allocateFrom(JAVA_BYTE, key).address();
            check(function("ucp_ep_rkey_unpack").call(endpoint, packed, answers.address()), "read its key");
            return answer(0);
        }
    }

    /** Destroys a key, unless the worker has stopped, which frees the memory of its keys. */
    void destroyKey(long key) {
        if (worker != 0) {
            destroyKey.call(key);
        }
    }

    /** Lets UCX work, and returns whether anything happened. */
    boolean progress() {
        UcxCallbacks.reserveStack();
        return (int) progress.call(worker) != 0;
    }

    /** Sends an active message. Here and below, {@code kept} comes from {@link #keepParameters}. */
    long send(long endpoint, long data, int length, long kept) {
        UcxCallbacks.reserveStack();
        return send.call(endpoint, MESSAGE_ID, 0, 0, data, length, kept);
    }

    /** Gives a message that has arrived back to UCX. */
    void release(long message) {
        release.call(worker, message);
    }

    /** Starts to copy registered memory to a peer. It is done once the source may be reused, not once it has landed. */
    long put(long endpoint, long source, int length, long kept, long address, long key) {
        UcxCallbacks.reserveStack();
        return put.call(endpoint, source, length, address, key, kept, 0);
    }

    long get(long endpoint, long destination, int length, long kept, long address, long key) {
        UcxCallbacks.reserveStack();
        return get.call(endpoint, destination, length, address, key, kept, 0);
    }

    /** Starts an operation that is done when all earlier ones of the endpoint have reached the peer. */
    long flush(long endpoint) {
        UcxCallbacks.reserveStack();
        return flush.call(endpoint, flushParameters);
    }

    /** Starts to close an endpoint, and cancels its operations. It needs nothing of the peer. */
    long disconnect(long endpoint) {
        UcxCallbacks.reserveStack();
        return closeEndpoint.call(endpoint, closeParameters);
    }

    /** Returns an operation's present result, which replaces the one given: a request is freed when it has ended. */
    long test(long result) {
        if (result <= 0) {
            return result;
        }
        byte status = (byte) checkRequest.call(result);
        if (status == IN_PROGRESS) {
            return result;
        }
        freeRequest.call(result);
        return status;
    }

    /** Blocks in the kernel until {@link #progress} may have work, or the time is up. Returns false if it is closed. */
    boolean await(long nanos) {
        life.lock();
        try {
            if (worker == 0) {
                return false;
            }
            if ((byte) arm.call(worker) != OK) {
                return true; // Events are waiting.
            }
            pollTimeout.setAtIndex(JAVA_LONG, 0, nanos / 1_000_000_000);
            pollTimeout.setAtIndex(JAVA_LONG, 1, nanos % 1_000_000_000);
        } finally {
            life.held = 0;
        }
        try {
            // A closing thread may wait beside another, so each call has a lock of its own.
            ppoll.under(new CallLock()).call(pollDescriptor.address(), 1, pollTimeout.address());
            return true;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Makes the current or the next {@link #await} return. */
    void wakeUp() {
        life.lock();
        try {
            if (worker != 0) {
                signal.call(worker);
            }
        } finally {
            life.held = 0;
        }
    }

    /** Destroys the worker, after which nothing can reach registered memory, and no callback is made. */
    void stop() {
        UcxCallbacks.reserveStack();
        life.lock();
        try {
            if (worker != 0) {
                signal.call(worker);
                destroyWorker.call(worker);
                worker = 0;
            }
        } finally {
            life.held = 0;
        }
    }

    /** Closes the devices. The worker must have stopped, and all memory be unregistered. */
    void close() {
        if (context != 0) {
            cleanUp.call(context);
            context = 0;
        }
    }

    String describe(long status) {
        return MEMORY.getString(statusText.call(status));
    }

    /** Returns the address of a structure that is empty but for its mask and its next word. */
    private long structure(long mask, long first) {
        parameters.fill((byte) 0);
        parameters.set(JAVA_LONG, 0, mask);
        parameters.set(JAVA_LONG, 8, first);
        return parameters.address();
    }

    /** Returns the address of parameters for any number of operations on registered memory, or on none if that is 0. */
    long keepParameters(int flags, long registration) {
        MemorySegment kept = structures.allocate(STRUCTURE_BYTES, Long.BYTES);
        kept.set(JAVA_INT, 0, registration == 0 ? HAS_FLAGS : HAS_FLAGS | HAS_REGISTRATION);
        kept.set(JAVA_INT, Integer.BYTES, flags);
        kept.set(JAVA_LONG, REGISTRATION_AT, registration);
        return kept.address();
    }

    private NativeFunction function(String symbol) throws IOException {
        return library.function(symbol).under(calls);
    }

    private long answer(int index) {
        return answers.getAtIndex(JAVA_LONG, index);
    }

    private void check(long status, String action) throws IOException {
        if ((byte) status != OK) {
            throw new IOException("UCX cannot " + action + " (" + describe((byte) status) + ")");
        }
    }

    private void checkDevice(long status) throws IOException {
        if ((byte) status != OK) {
            throw new IOException("UCX cannot open a device (" + describe((byte) status) + ")" + deviceAdvice());
        }
    }

    /** Returns the text to append to an error that may come from the choice of devices. */
    static String deviceAdvice() {
        return "; compare UCX_TLS (" + System.getenv().getOrDefault("UCX_TLS", "not set") + ") and UCX_NET_DEVICES ("
                + System.getenv().getOrDefault("UCX_NET_DEVICES", "not set")
                + ") with what ucx_info -d lists, or set rma.transport to auto" + UcxLibrary.lockLimitAdvice();
    }
}
