package io.rma4j.internal.window;

import io.rma4j.DynamicWindow;
import io.rma4j.Window;
import io.rma4j.internal.collective.CollectiveCalls;
import io.rma4j.internal.collective.CollectiveKind;
import io.rma4j.internal.collective.ContextMaker;
import io.rma4j.internal.engine.Context;
import io.rma4j.internal.engine.ResourceOwner;
import io.rma4j.internal.memory.BlockNote;
import io.rma4j.internal.memory.Buffer;
import io.rma4j.internal.topology.RankValues;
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

/** Makes one window. */
public final class WindowMaker extends ContextMaker<EngineWindow> {
    private static final int ALLOCATED = 0;
    private static final int EXPOSED = 1;
    private static final int DYNAMIC = 2;

    // The facts that each rank states.
    private static final int FORM = 0;
    private static final int BYTES = 1;
    private static final int LOCAL_RANKS = 2;
    private static final int OPEN_WINDOWS = 3;
    private static final int FACTS = 4;

    private final ResourceOwner owner;
    private final WindowMemory memory;

    // The caller's arguments. Only an allocated window has a length, and only an exposed one has memory of its own.
    private final ValueLayout layout;
    private int kind;
    private long length;
    private MemorySegment exposed = Buffer.NONE.memory();

    private Element element = Element.BYTE;
    private @Nullable RdmaKeys rdma;

    public WindowMaker(CollectiveCalls collectives, BlockStore store, ResourceOwner owner, ValueLayout layout) {
        super(collectives, CollectiveKind.MAKE_WINDOW, FACTS);
        this.owner = owner;
        this.layout = layout;
        this.memory = new WindowMemory(store);
    }

    public Window allocate(long length) {
        this.length = length;
        return open(ALLOCATED);
    }

    public Window expose(MemorySegment own) {
        exposed = own;
        return open(EXPOSED);
    }

    public DynamicWindow dynamic() {
        return (DynamicWindow) open(DYNAMIC);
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

    private EngineWindow open(int kind) {
        this.kind = kind;
        EngineWindow window = null;
        try {
            window = make();
            owner.adopt(window);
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
        }
    }

    @Override
    protected void prepare(long[] facts) {
        element = Element.of(layout);
        if (kind == EXPOSED) {
            checkExposable(parent.rank(), exposed, element, "expose");
            memory.expose(exposed);
        } else if (length < 0 || length > BulkRecord.MAX_BYTES >> element.shift()) {
            throw new IllegalArgumentException("rank " + parent.rank() + ": a window's length must be from 0 to "
                    + (BulkRecord.MAX_BYTES >> element.shift()) + " " + element + "s, but is " + length);
        }
        facts[FORM] = kind * 16L + element.code();
        facts[BYTES] = kind == DYNAMIC
                ? BulkRecord.MAX_BYTES
                : kind == EXPOSED ? exposed.byteSize() : length << element.shift();
        facts[LOCAL_RANKS] = memory.localRanks();
        facts[OPEN_WINDOWS] = memory.openWindows;
    }

    @Override
    protected @Nullable EngineWindow build(RankValues handles) {
        if (least(FORM) != greatest(FORM)) {
            throw new IllegalArgumentException(
                    "rank " + parent.rank() + ": the ranks disagree on the window: one calls " + describe(least(FORM))
                            + ", and another " + describe(greatest(FORM)));
        }
        RankValues sizes = byRank(BYTES);
        try {
            memory.allocate(sizes, kind == ALLOCATED, least(OPEN_WINDOWS) > BlockStore.MANY);
        } catch (RuntimeException e) {
            problem = e;
        }
        MemorySegment names = greatest(LOCAL_RANKS) > 1 ? gather(memory.name()) : Buffer.NONE.memory();
        Context context = new Context(engine, parent.group(), handles, "window");
        boolean mapped = false;
        try {
            // If the block of another rank is missing, that rank has the problem to tell.
            mapped = problem == null && memory.map(names);
        } catch (RuntimeException e) {
            problem = e;
        }
        return mapped ? construct(context, sizes) : null;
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

    private static String describe(long form) {
        String call = form / 16 == ALLOCATED ? "allocate" : form / 16 == EXPOSED ? "expose" : "dynamicWindow";
        return call + " with " + Element.ofCode((int) form % 16) + "s";
    }
}
