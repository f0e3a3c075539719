package io.rma4j.internal.window;

import io.rma4j.DynamicWindow;
import io.rma4j.Window;
import io.rma4j.internal.collective.Agreement;
import io.rma4j.internal.collective.CollectiveCalls;
import io.rma4j.internal.collective.CollectiveKind;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.Engine;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.memory.BlockNote;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.type.Element;
import io.rma4j.internal.window.direct.BlockStore;
import io.rma4j.internal.window.direct.WindowMemory;
import io.rma4j.internal.window.origin.RdmaKeys;
import io.rma4j.internal.window.target.Exposure.Region;
import io.rma4j.internal.window.wire.BulkRecord;
import io.rma4j.transport.RemoteMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes one window, on all ranks or none. Ranks first reduce what they ask for, and gather only the facts that differ,
 * so that the common window costs each rank log P messages and constant memory.
 */
public final class WindowMaker {
    private static final int ALLOCATED = 0;
    private static final int EXPOSED = 1;
    private static final int DYNAMIC = 2;
    private static final int NO_HANDLE = -1;

    // The facts that ranks reduce to their least and greatest values.
    private static final int FAILED_RANK = 0;
    private static final int FORM = 1;
    private static final int BYTES = 2;
    private static final int HANDLE = 3;
    private static final int LOCAL_RANKS = 4;
    private static final int OPEN_WINDOWS = 5;

    private final CollectiveCalls collectives;
    private final Context parent;
    private final Engine engine;
    private final ResourceOwner owner;
    private final int kind;
    private final WindowMemory memory;
    private Element element = Element.BYTE;
    private long bytes;
    private int handle = NO_HANDLE;
    private long[] least = {};
    private @Nullable RdmaKeys rdma;

    private WindowMaker(CollectiveCalls collectives, BlockStore store, ResourceOwner owner, int kind) {
        this.collectives = collectives;
        this.parent = collectives.context();
        this.engine = parent.engine();
        this.owner = owner;
        this.kind = kind;
        parent.checkOpen();
        this.memory = new WindowMemory(store);
    }

    public static Window allocate(
            CollectiveCalls collectives, BlockStore store, ResourceOwner owner, ValueLayout layout, long length) {
        return new WindowMaker(collectives, store, owner, ALLOCATED).make(layout, length, Buffer.NONE.memory());
    }

    public static Window expose(
            CollectiveCalls collectives, BlockStore store, ResourceOwner owner, ValueLayout layout, MemorySegment own) {
        return new WindowMaker(collectives, store, owner, EXPOSED).make(layout, 0, own);
    }

    public static DynamicWindow dynamic(
            CollectiveCalls collectives, BlockStore store, ResourceOwner owner, ValueLayout layout) {
        return (DynamicWindow)
                new WindowMaker(collectives, store, owner, DYNAMIC).make(layout, 0, Buffer.NONE.memory());
    }

    /** Throws unless other threads may serve the memory as whole elements. */
    static void checkExposable(int rank, MemorySegment own, Element element, String call) {
        Buffer.check(rank, Objects.requireNonNull(own, "memory"), true);
        Buffer.checkShared(rank, own, call);
        if (own.byteSize() % element.bytes() != 0 || own.byteSize() > BulkRecord.MAX_BYTES) {
            throw new IllegalArgumentException("rank " + rank + ": " + call + " needs a whole number of " + element
                    + "s, of at most 2^55 bytes, but the memory has " + own.byteSize() + " bytes");
        }
    }

    private void allocate(long length) {
        if (length < 0 || length > BulkRecord.MAX_BYTES >> element.shift()) {
            throw new IllegalArgumentException("rank " + parent.rank() + ": a window's length must be from 0 to "
                    + (BulkRecord.MAX_BYTES >> element.shift()) + " " + element + "s, but is " + length);
        }
        bytes = length << element.shift();
    }

    private void expose(MemorySegment own) {
        checkExposable(parent.rank(), own, element, "expose");
        bytes = own.byteSize();

        memory.expose(own);
    }

    /** Does this rank's own part, and returns what went wrong, for all ranks to throw. */
    private @Nullable RuntimeException prepare(ValueLayout layout, long length, MemorySegment own) {
        try {
            element = Element.of(layout);
            if (kind == ALLOCATED) {
                allocate(length);
            } else if (kind == EXPOSED) {
                expose(own);
            } else {
                bytes = BulkRecord.MAX_BYTES;
            }
            handle = engine.reserveHandle();
            return null;
        } catch (RuntimeException e) {
            return e;
        }
    }

    private EngineWindow make(ValueLayout layout, long length, MemorySegment own) {
        EngineWindow window = null;
        try {
            agree(prepare(layout, length, own));
            window = open();
            if (rdma != null) {
                // The window exists on all ranks now, so its memory outlives every transfer that these keys allow.
                MemorySegment data = Objects.requireNonNull(memory.data(parent.rank()));
                rdma.learn(gather(rdma.register(data, kind == EXPOSED)));
            }
            return window;
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            memory.unlink(window != null);
            if (window == null && handle != NO_HANDLE) {
                engine.locked(() -> engine.releaseHandle(handle));
            }
        }
    }

    private void agree(@Nullable RuntimeException problem) {
        long[] facts = {
            problem == null ? parent.size() : parent.rank(),
            kind * 16L + element.code(),
            bytes,
            handle,
            memory.localRanks(),
            memory.openWindows
        };
        least = new long[2 * facts.length];
        for (int i = 0; i < facts.length; i++) {
            least[2 * i] = facts[i];
            least[2 * i + 1] = -facts[i];
        }
        collectives.minimise(CollectiveKind.MAKE_WINDOW, least);
        if (least[2 * FAILED_RANK] < parent.size()) {
            throw Agreement.share(collectives, CollectiveKind.MAKE_WINDOW, (int) least[2 * FAILED_RANK], problem);
        }
        if (least[2 * FORM] != greatest(FORM)) {
            throw new IllegalArgumentException(
                    "rank " + parent.rank() + ": the ranks disagree on the window: one calls "
                            + describe(least[2 * FORM]) + ", and another " + describe(greatest(FORM)));
        }
    }

    private EngineWindow open() {
        RankValues sizes = byRank(BYTES, bytes);
        RankValues handles = byRank(HANDLE, handle);
        RuntimeException problem = allocateBlock(sizes);
        MemorySegment names = greatest(LOCAL_RANKS) > 1 ? gather(memory.name()) : Buffer.NONE.memory();
        Context context = new Context(engine, parent.group(), handles, "window");
        boolean mapped = false;
        try {
            // If the block of another rank is missing, that rank has the problem to tell.
            mapped = problem == null && memory.map(names);
        } catch (RuntimeException e) {
            problem = e;
        }
        EngineWindow window = mapped ? construct(context, sizes) : null;
        Agreement.conclude(collectives, CollectiveKind.MAKE_WINDOW, problem);
        owner.adopt(Objects.requireNonNull(window));
        return window;
    }

    private EngineWindow construct(Context context, RankValues sizes) {
        MemorySegment own = memory.data(context.rank());
        EngineWindow window = own == null
                ? EngineDynamicWindow.of(context, memory, element, sizes, owner)
                : new EngineWindow(routes(context, sizes, own), owner);
        engine.lock();
        try {
            parent.checkOpen();
            engine.bind(context);
        } catch (Error e) {
            engine.fault = e;
            throw e;
        } finally {
            engine.held = 0;
        }
        return window;
    }

    private WindowRoutes routes(Context context, RankValues sizes, MemorySegment own) {
        WindowRoutes routes = new WindowRoutes(context, memory, element, sizes, new Region(0, own));
        Optional<RemoteMemory> remote = engine.links().remoteMemory();
        if (remote.isPresent()) {
            rdma = new RdmaKeys(context, remote.get());
            routes.rdma = rdma;
        }
        return routes;
    }

    private RankValues byRank(int fact, long mine) {
        if (least[2 * fact] == greatest(fact)) {
            return new RankValues(mine);
        }
        long[] all = new long[parent.size()];
        collectives.allGather(
                CollectiveKind.MAKE_WINDOW, MemorySegment.ofArray(new long[] {mine}), MemorySegment.ofArray(all), null);
        return new RankValues(all);
    }

    /** Returns a {@link BlockNote} for each rank. */
    private MemorySegment gather(byte[] name) {
        long[] negatedLongest = {-name.length};
        collectives.minimise(CollectiveKind.MAKE_WINDOW, negatedLongest);
        if (negatedLongest[0] >= 0) {
            return Buffer.NONE.memory();
        }
        MemorySegment mine = BlockNote.slot(-negatedLongest[0]);
        BlockNote.write(mine, name);
        MemorySegment all = MemorySegment.ofArray(new byte[(int) mine.byteSize() * parent.size()]);
        collectives.allGather(CollectiveKind.MAKE_WINDOW, mine, all, null);
        return all;
    }

    private @Nullable RuntimeException allocateBlock(RankValues sizes) {
        try {
            memory.allocate(sizes, kind == ALLOCATED, least[2 * OPEN_WINDOWS] > BlockStore.MANY);
            return null;
        } catch (RuntimeException e) {
            return e;
        }
    }

    private long greatest(int fact) {
        return -least[2 * fact + 1];
    }

    private static String describe(long form) {
        String call = form / 16 == ALLOCATED ? "allocate" : form / 16 == EXPOSED ? "expose" : "dynamicWindow";
        return call + " with " + Element.ofCode((int) form % 16) + "s";
    }
}
