package io.rma4j.transport.ucx;

import static io.rma4j.transport.ucx.NativeFunction.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A loaded {@code libucp}. It is never unloaded, since it keeps a thread and exit handlers. */
final class UcxLibrary {
    static final String SYSTEM_NAME = "libucp.so.0";

    /** The oldest release that works, and the one whose interface {@link UcxWorker} asks for. */
    static final int MAJOR = 1;

    static final int MINOR = 13;

    private static final String WAY_OUT = "; install UCX " + MAJOR + "." + MINOR
            + " or later (such as the package libucx0), or set rma.ucx.library to the path of its " + SYSTEM_NAME;

    private static final int RTLD_NOW = 2;
    private static final int RTLD_NOLOAD = 4;
    private static final int RLIMIT_MEMLOCK = 8;
    private static final int PROT_NONE = 0;

    /** MAP_PRIVATE, MAP_ANONYMOUS and MAP_LOCKED. */
    private static final int MAP_LOCKED_MEMORY = 0x2 | 0x20 | 0x2000;

    /** About twice what a rank with one peer pins on Soft-RoCE. */
    private static final long LOCKABLE_BYTES = 128 << 20;

    private final String name;
    private final long handle;
    private final NativeFunction dlsym = NativeFunction.ofLibc("dlsym");
    private int major;
    private int minor;

    private UcxLibrary(String name, long handle) {
        this.name = name;
        this.handle = handle;
    }

    /** Loads the library by its path or its name, unless it is loaded already. */
    static synchronized UcxLibrary load(String name) throws IOException {
        if (!System.getProperty("os.name", "").equals("Linux")) {
            throw new IOException("UCX runs only on Linux; set rma.transport to auto or tcp");
        }
        try (Arena arena = Arena.ofConfined()) {
            // Unlike SymbolLookup, dlopen can ask what is loaded, and dlerror tells why loading failed.
            NativeFunction dlopen = NativeFunction.ofLibc("dlopen");
            NativeFunction dlerror = NativeFunction.ofLibc("dlerror");
            long path = arena.allocateFrom(name).address();
            long handle = dlopen.call(path, RTLD_NOW | RTLD_NOLOAD);
            if (handle == 0) {
                if (dlopen.call(arena.allocateFrom(SYSTEM_NAME).address(), RTLD_NOW | RTLD_NOLOAD) != 0) {
                    // The second copy would be linked to the first one's libuct and libucs.
                    throw new IOException("cannot load " + name + ", since this JVM has loaded another UCX;"
                            + " give all of its jobs the same rma.ucx.library");
                }
                prepareEnvironment(arena);
                handle = dlopen.call(path, RTLD_NOW);
            }
            if (handle == 0) {
                long reason = dlerror.call(0);
                throw new IOException("cannot load " + (reason == 0 ? name : MEMORY.getString(reason)) + WAY_OUT);
            }
            UcxLibrary library = new UcxLibrary(name, handle);
            library.checkVersion(arena);
            return library;
        }
    }

    /** Sets the variables that UCX reads as it is loaded, before any of its functions could be called. */
    private static void prepareEnvironment(Arena arena) {
        // The JVM needs SIGSEGV for its null checks and SIGHUP for its shutdown hooks, so the user has no say in these.
        setVariable(arena, "UCX_ERROR_SIGNALS", "", true);
        setVariable(arena, "UCX_DEBUG_SIGNO", "0", true);
        // UCX would rewrite libc's munmap under the JVM's running threads, for a cache that our buffers do not need.
        setVariable(arena, "UCX_MEM_EVENTS", "n", false);
        setVariable(arena, "UCX_RCACHE_ENABLE", "n", false);
        // Every new endpoint must call its peer, as needsEndpointsInAdvance explains, even if keepalives are off.
        setVariable(arena, "UCX_RESOLVE_REMOTE_EP_ID", "on", false);
        // UCX's TCP would cut each buffer into eight system calls. UCX warns of this variable if TCP is not in use.
        String transports = System.getenv().getOrDefault("UCX_TLS", "");
        if (transports.contains("tcp") && !transports.startsWith("^")) {
            setVariable(arena, "UCX_TCP_TX_SEG_SIZE", "64k", false);
        }
        // Standard output belongs to the program.
        setVariable(arena, "UCX_LOG_FILE", "stderr", false);
    }

    private static void setVariable(Arena arena, String variable, String value, boolean overwrite) {
        NativeFunction.ofLibc("setenv")
                .call(
                        arena.allocateFrom(variable).address(),
                        arena.allocateFrom(value).address(),
                        overwrite ? 1 : 0);
    }

    private void checkVersion(Arena arena) throws IOException {
        MemorySegment version = arena.allocate(JAVA_INT, 3);
        long at = version.address();
        function("ucp_get_version").call(at, at + Integer.BYTES, at + 2 * Integer.BYTES);
        major = version.getAtIndex(JAVA_INT, 0);
        minor = version.getAtIndex(JAVA_INT, 1);
        if (isBefore(MAJOR, MINOR)) {
            throw new IOException(name + " is UCX " + major + "." + minor + ", which is too old" + WAY_OUT);
        }
    }

    /**
     * Returns whether a worker needs an endpoint to every peer before it first makes progress. When UCX 1.13 is called by
     * a peer to which it has no endpoint, its reply waits for the connection back. If either worker goes away meanwhile,
     * an assertion about that reply aborts the process. The replies of an endpoint that is itself calling wait elsewhere.
     */
    boolean needsEndpointsInAdvance() {
        return isBefore(1, 14);
    }

    private boolean isBefore(int otherMajor, int otherMinor) {
        return major < otherMajor || (major == otherMajor && minor < otherMinor);
    }

    NativeFunction function(String symbol) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            long address = dlsym.call(handle, arena.allocateFrom(symbol).address());
            if (address == 0) {
                throw new IOException(name + " has no function " + symbol + WAY_OUT);
            }
            return new NativeFunction(address);
        }
    }

    /**
     * Throws if UCX has opened an RDMA device and may lock too little memory. A worker that cannot lock its receive
     * buffers tries again for ever, so this must come before one is created.
     */
    static void requireLockableMemory() throws IOException {
        // The kernel counts a locked mapping against the limit, or lets a privileged process off, without touching it.
        long probe = NativeFunction.ofLibc("mmap").call(0, LOCKABLE_BYTES, PROT_NONE, MAP_LOCKED_MEMORY, -1, 0, 0);
        if (probe != -1) {
            NativeFunction.ofLibc("munmap").call(probe, LOCKABLE_BYTES);
        } else if (hasOpenRdmaDevice()) {
            throw new IOException("UCX cannot lock the " + (LOCKABLE_BYTES >> 20) + " MiB that it needs for its buffers"
                    + lockLimitAdvice());
        }
    }

    private static boolean hasOpenRdmaDevice() throws IOException {
        try (var descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    if (Files.readSymbolicLink(descriptor).toString().startsWith("/dev/infiniband/uverbs")) {
                        return true;
                    }
                } catch (NoSuchFileException _) {
                    // Another thread has closed it.
                }
            }
        }
        return false;
    }

    /** Returns a sentence to append to an error that too little lockable memory may have caused, if there is a limit. */
    static String lockLimitAdvice() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limits = arena.allocate(JAVA_LONG, 2);
            NativeFunction.ofLibc("getrlimit").call(RLIMIT_MEMLOCK, limits.address());
            long bytes = limits.get(JAVA_LONG, 0);
            return bytes < 0
                    ? ""
                    : ". RDMA needs lockable memory, of which this process may have " + (bytes >> 10)
                            + " KiB; raise that with ulimit -l unlimited, or memlock in limits.conf";
        }
    }
}
