package io.rma4j;

import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongPredicate;

/**
 * Memory that every rank of a communicator exposes to the others' puts, gets and accumulates.
 *
 * <p><b>Addressing.</b> An {@code index} counts the window's elements, and a transfer's size is its segment's. A target
 * datatype is laid out from the index, and its size must equal the data's. A scalar method, an array or a datatype may
 * name another element type wherever that type is aligned.
 *
 * <p><b>Completion.</b> A method without {@code Async} is done with the caller's buffers when it returns, and takes any
 * segment. An {@code Async} method borrows them until its request is done, or a fence, flush, unlock or complete covers
 * it, and refuses confined memory. A write is in the target's memory once the origin's flush or unlock returns, or the
 * target's fence or await does. One thread's writes to one target are applied in order, and its later reads see them.
 *
 * <p><b>Atomicity.</b> Accumulates and compare-and-exchange are atomic per element with each other. Puts and gets are
 * not.
 *
 * <p><b>Threads.</b> Any thread may issue operations and flushes, though not while another ends their epoch. Epochs
 * belong to the rank. One thread at a time calls {@link #fence} and {@link #free}. Waits ignore interrupts and keep the
 * flag set.
 *
 * <p><b>Exceptions.</b> Mistakes are caught before anything is sent, and leave the window usable: {@link
 * EpochException} outside an epoch; {@link IndexOutOfBoundsException} for a range; {@link IllegalArgumentException} for
 * a rank, operation, alignment, size mismatch, confined or read-only memory, or a target type that overlaps itself in a
 * write; {@link IllegalStateException} once closed. Any call throws {@link RankFailedException} once a rank has failed.
 */
public interface Window extends AutoCloseable {
    /**
     * Returns this rank's own memory. It shows a completed write after a later fence, await, lock, collective, receive
     * or {@link #sync}.
     */
    MemorySegment local();

    /** Returns the number of elements at a rank. */
    long length(int rank);

    /** Returns a rank's memory, if this rank can reach it by plain loads and stores. Order those with {@link #sync}. */
    Optional<MemorySegment> mapped(int rank);

    /** Writes {@code source} at the target. */
    void put(int target, long index, MemorySegment source);

    /** Writes {@code source} at the target, through a type at the target. */
    void put(int target, long index, Datatype targetType, MemorySegment source);

    /** Writes {@code source} at the target, through types at both ends. */
    void put(int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType);

    /** Reads from the target into {@code destination}. */
    void get(int target, long index, MemorySegment destination);

    /** Reads from the target into {@code destination}, through a type at the target. */
    void get(int target, long index, Datatype targetType, MemorySegment destination);

    /** Reads from the target into {@code destination}, through types at both ends. */
    void get(int target, long index, Datatype targetType, MemorySegment destination, Datatype destinationType);

    /** Combines {@code source} into the target's elements. */
    void accumulate(int target, long index, MemorySegment source, Op op);

    /** Combines {@code source} into the target's elements, through a type at the target. */
    void accumulate(int target, long index, Datatype targetType, MemorySegment source, Op op);

    /** Combines {@code source} into the target's elements, through types at both ends. */
    void accumulate(int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType, Op op);

    /** Accumulates {@code source}, and gives the elements that were there in {@code result}. With {@link Op#NO_OP} the source is ignored. */
    void getAndAccumulate(int target, long index, MemorySegment source, MemorySegment result, Op op);

    /** Accumulates {@code source}, and gives the elements that were there in {@code result}, through a type at the target. */
    void getAndAccumulate(
            int target, long index, Datatype targetType, MemorySegment source, MemorySegment result, Op op);

    /** Accumulates {@code source}, and gives the elements that were there in {@code result}, through types at both ends. */
    void getAndAccumulate(
            int target,
            long index,
            Datatype targetType,
            MemorySegment source,
            Datatype sourceType,
            MemorySegment result,
            Datatype resultType,
            Op op);

    /** Starts a {@code put}. */
    Request putAsync(int target, long index, MemorySegment source);

    /** Starts a {@code put}, through a type at the target. */
    Request putAsync(int target, long index, Datatype targetType, MemorySegment source);

    /** Starts a {@code put}, through types at both ends. */
    Request putAsync(int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType);

    /** Starts a {@code get}. */
    Request getAsync(int target, long index, MemorySegment destination);

    /** Starts a {@code get}, through a type at the target. */
    Request getAsync(int target, long index, Datatype targetType, MemorySegment destination);

    /** Starts a {@code get}, through types at both ends. */
    Request getAsync(int target, long index, Datatype targetType, MemorySegment destination, Datatype destinationType);

    /** Starts an {@code accumulate}. */
    Request accumulateAsync(int target, long index, MemorySegment source, Op op);

    /** Starts an {@code accumulate}, through a type at the target. */
    Request accumulateAsync(int target, long index, Datatype targetType, MemorySegment source, Op op);

    /** Starts an {@code accumulate}, through types at both ends. */
    Request accumulateAsync(
            int target, long index, Datatype targetType, MemorySegment source, Datatype sourceType, Op op);

    /** Starts a {@code getAndAccumulate}. */
    Request getAndAccumulateAsync(int target, long index, MemorySegment source, MemorySegment result, Op op);

    /** Starts a {@code getAndAccumulate}, through a type at the target. */
    Request getAndAccumulateAsync(
            int target, long index, Datatype targetType, MemorySegment source, MemorySegment result, Op op);

    /** Starts a {@code getAndAccumulate}, through types at both ends. */
    Request getAndAccumulateAsync(
            int target,
            long index,
            Datatype targetType,
            MemorySegment source,
            Datatype sourceType,
            MemorySegment result,
            Datatype resultType,
            Op op);

    /**
     * Writes one element of {@code source} at each index. Like the other methods that take {@code indices}, it acts as its
     * scalar twin would in a loop: on one element of the window's type for each index, in order, with repeats allowed.
     * All indices are checked before anything is sent, and the array may be changed as soon as the call returns.
     */
    void put(int target, long[] indices, MemorySegment source);

    /** Atomically combines one element of {@code source} into the element at each index. */
    void accumulate(int target, long[] indices, MemorySegment source, Op op);

    /** Starts reading the element at each index into {@code destination}. */
    Request getAsync(int target, long[] indices, MemorySegment destination);

    /** Starts accumulating at each index, and gives the elements that were there in {@code result}. */
    Request getAndAccumulateAsync(int target, long[] indices, MemorySegment source, MemorySegment result, Op op);

    /** Starts a compare-and-exchange at each index, and gives the elements that were there in {@code old}. */
    Request compareAndExchangeAsync(
            int target, long[] indices, MemorySegment expected, MemorySegment values, MemorySegment old);

    /** Writes an array at the target. */
    void put(int target, long index, long[] source);

    /** Reads from the target into an array. */
    void get(int target, long index, long[] destination);

    /** Combines an array into the target's longs. */
    void accumulate(int target, long index, long[] source, Op op);

    /** Writes an array at the target. */
    void put(int target, long index, int[] source);

    /** Reads from the target into an array. */
    void get(int target, long index, int[] destination);

    /** Combines an array into the target's ints. */
    void accumulate(int target, long index, int[] source, Op op);

    /** Writes an array at the target. */
    void put(int target, long index, double[] source);

    /** Reads from the target into an array. */
    void get(int target, long index, double[] destination);

    /** Combines an array into the target's doubles. */
    void accumulate(int target, long index, double[] source, Op op);

    /** Writes an array at the target. */
    void put(int target, long index, float[] source);

    /** Reads from the target into an array. */
    void get(int target, long index, float[] destination);

    /** Combines an array into the target's floats. */
    void accumulate(int target, long index, float[] source, Op op);

    /** Writes an array at the target. */
    void put(int target, long index, byte[] source);

    /** Reads from the target into an array. */
    void get(int target, long index, byte[] destination);

    /** Combines an array into the target's bytes. */
    void accumulate(int target, long index, byte[] source, Op op);

    /** Writes one long. */
    void putLong(int target, long index, long value);

    /** Reads one long, waiting for it. */
    long getLong(int target, long index);

    /** Atomically combines a value into one long. */
    void accumulateLong(int target, long index, long value, Op op);

    /** Atomically combines a value into one long, and waits to return what was there. */
    long getAndAccumulateLong(int target, long index, long value, Op op);

    /** Atomically stores {@code value} if the long equals {@code expected}, and waits to return what was there. */
    long compareAndExchangeLong(int target, long index, long expected, long value);

    /** Writes one int. */
    void putInt(int target, long index, int value);

    /** Reads one int, waiting for it. */
    int getInt(int target, long index);

    /** Atomically combines a value into one int. */
    void accumulateInt(int target, long index, int value, Op op);

    /** Atomically combines a value into one int, and waits to return what was there. */
    int getAndAccumulateInt(int target, long index, int value, Op op);

    /** Atomically stores {@code value} if the int equals {@code expected}, and waits to return what was there. */
    int compareAndExchangeInt(int target, long index, int expected, int value);

    /** Writes one double. */
    void putDouble(int target, long index, double value);

    /** Reads one double, waiting for it. */
    double getDouble(int target, long index);

    /** Atomically combines a value into one double. */
    void accumulateDouble(int target, long index, double value, Op op);

    /** Atomically combines a value into one double, and waits to return what was there. */
    double getAndAccumulateDouble(int target, long index, double value, Op op);

    /** Atomically stores {@code value} if the double has the bits of {@code expected}, and waits to return what was there. */
    double compareAndExchangeDouble(int target, long index, double expected, double value);

    /** Writes one float. */
    void putFloat(int target, long index, float value);

    /** Reads one float, waiting for it. */
    float getFloat(int target, long index);

    /** Atomically combines a value into one float. */
    void accumulateFloat(int target, long index, float value, Op op);

    /** Atomically combines a value into one float, and waits to return what was there. */
    float getAndAccumulateFloat(int target, long index, float value, Op op);

    /** Atomically stores {@code value} if the float has the bits of {@code expected}, and waits to return what was there. */
    float compareAndExchangeFloat(int target, long index, float expected, float value);

    /** Writes one short. */
    void putShort(int target, long index, short value);

    /** Reads one short, waiting for it. */
    short getShort(int target, long index);

    /** Atomically combines a value into one short. */
    void accumulateShort(int target, long index, short value, Op op);

    /** Atomically combines a value into one short, and waits to return what was there. */
    short getAndAccumulateShort(int target, long index, short value, Op op);

    /** Atomically stores {@code value} if the short equals {@code expected}, and waits to return what was there. */
    short compareAndExchangeShort(int target, long index, short expected, short value);

    /** Writes one byte. */
    void putByte(int target, long index, byte value);

    /** Reads one byte, waiting for it. */
    byte getByte(int target, long index);

    /** Atomically combines a value into one byte. */
    void accumulateByte(int target, long index, byte value, Op op);

    /** Atomically combines a value into one byte, and waits to return what was there. */
    byte getAndAccumulateByte(int target, long index, byte value, Op op);

    /** Atomically stores {@code value} if the byte equals {@code expected}, and waits to return what was there. */
    byte compareAndExchangeByte(int target, long index, byte expected, byte value);

    /**
     * Writes {@code source}, then atomically combines {@code signal} into the long at {@code signalIndex}. It leaves at
     * once, and needs no flush. Whoever sees the signal sees the data.
     */
    void putSignal(int target, long index, MemorySegment source, long signalIndex, long signal, Op op);

    /**
     * Waits until a long in this rank's own memory satisfies {@code done}, and returns it. It needs no epoch. The
     * predicate is called on the waiting thread, any number of times.
     *
     * @throws RankFailedException if all the other ranks have closed the window first
     */
    long awaitLong(long index, LongPredicate done);

    /**
     * Ends the fence epoch, and opens the next one to every rank. Collective. When it returns, every operation of the
     * epoch that has this rank as origin or target is done here.
     *
     * @throws EpochException if this rank holds a lock, or has posted or started
     * @throws RankFailedException if a rank closed the window without entering this fence
     */
    void fence();

    /**
     * Fences as {@link #fence()} does.
     *
     * @throws EpochException also if {@link FenceHint#NO_PRECEDE} is not true
     */
    void fence(FenceHint... hints);

    /**
     * Opens this rank's memory to the given origins until {@link #await}. It does not wait.
     *
     * @throws EpochException if this rank has posted already, holds its own lock, or has unfenced operations
     * @throws IllegalArgumentException if a rank is named twice
     */
    void post(int... origins);

    /**
     * Opens access to the given targets until {@link #complete}. It may wait for them to {@link #post}.
     *
     * @throws EpochException if this rank has started already, holds a lock, or has unfenced operations
     * @throws RankFailedException if a target closed the window without posting
     */
    void start(int... targets);

    /**
     * Ends the access that {@link #start} opened. Its operations are then done with their buffers.
     *
     * @throws EpochException if this rank has not started
     */
    void complete();

    /**
     * Waits until every origin named in {@link #post} has completed, and their writes are in this rank's memory.
     *
     * @throws EpochException if this rank has not posted
     * @throws RankFailedException if an origin closed the window without completing
     */
    void await();

    /**
     * Ends the epoch as {@link #await} does if that needs no waiting, and returns whether it did.
     *
     * @throws EpochException if this rank has not posted
     * @throws RankFailedException if an origin closed the window without completing
     */
    boolean tryAwait();

    /**
     * Waits for a target's lock, and opens access to it until {@link #unlock}. Waiters are served in order.
     *
     * @throws EpochException if this rank holds that lock already, has started, or has unfenced operations
     */
    void lock(int target, LockMode mode);

    /**
     * Waits in turn for a target's lock as {@link #lock} does, but gives up after {@code limit}. A call that gives up
     * returns false, and leaves nothing behind. A target on another host is given up to a second more to answer, so a
     * limit of zero or less gets any lock that is free. Such a target learns of an {@link #unlock} with nothing to flush
     * only after that call has returned.
     *
     * @throws EpochException if this rank holds that lock already, has started, or has unfenced operations
     */
    boolean tryLock(int target, LockMode mode, Duration limit);

    /**
     * Flushes the target, and releases its lock.
     *
     * @throws EpochException if this rank did not {@link #lock} it
     */
    void unlock(int target);

    /**
     * Waits for every rank's shared lock, and opens access to them until {@link #unlockAll}. It is not collective.
     *
     * @throws EpochException if this rank holds a lock, has started, or has unfenced operations
     */
    void lockAll();

    /** Opens access to every rank as {@link #lockAll()} does. With {@link LockHint#NO_CHECK} it takes no lock. */
    void lockAll(LockHint... hints);

    /**
     * Flushes every target, and releases the locks.
     *
     * @throws EpochException if this rank did not {@link #lockAll}
     */
    void unlockAll();

    /**
     * Waits until this rank's operations on the target are done, here and there.
     *
     * @throws EpochException if this rank does not hold the target's lock
     */
    void flush(int target);

    /**
     * Flushes every target.
     *
     * @throws EpochException if this rank holds no lock
     */
    void flushAll();

    /** Orders this thread's loads and stores on {@link #local} and {@link #mapped} memory. It needs no epoch. */
    void sync();

    /**
     * Closes the window, and waits until every rank has. Afterwards nobody touches the memory, so exposed memory may be
     * released.
     */
    void free();

    /**
     * Completes this rank's operations and drops its locks, without waiting for other ranks to close. Its memory serves
     * them until all have. Any thread may call it, and closing twice is harmless.
     */
    @Override
    void close();
}
