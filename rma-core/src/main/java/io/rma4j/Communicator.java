package io.rma4j;

import io.rma4j.datatype.Datatype;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Optional;

/**
 * A group of ranks that make windows, exchange messages and call collectives together.
 *
 * <p><b>Completion.</b> A method without {@code Async} is done with the caller's buffers when it returns, and takes any
 * segment. An {@code Async} method borrows its buffer until its request is done, and refuses confined memory.
 *
 * <p><b>Threads.</b> Any thread may send and receive. Every rank calls the same collectives in the same order, one
 * thread at a time. Waits keep the interrupt flag set, and ignore it unless {@code rma.interrupt} is {@code fail}.
 *
 * <p><b>Exceptions.</b> A mistake in the arguments is an {@link IllegalArgumentException}, before anything is sent. A
 * closed communicator throws {@link IllegalStateException}. A call throws {@link RankFailedException} once a rank has
 * failed, or has closed without matching it. Ranks that disagree on a collective, its root, operation or sizes get an
 * {@link RmaException}, and every later collective on that communicator throws too.
 *
 * <p><b>Reductions</b> refuse {@link Op#REPLACE} and {@link Op#NO_OP}. Their source and result may be the same segment,
 * but may not otherwise overlap. Floating-point results are the same on every rank, and in every run with the same
 * ranks on the same hosts.
 *
 * <p><b>Collectives that are given sizes</b> accept a larger buffer than those need, and leave its tail alone.
 *
 * <p><b>{@code Async} collectives</b> advance with no call from the rank, and give the same bits as their blocking forms.
 * All ranks start them in one order, each matching only another {@code Async} call, and may await them in any. They finish
 * in the order started, and a blocking collective first waits for them. Starting one while 1,024 are unfinished throws
 * {@link IllegalStateException}, as do the requests that are unfinished when the communicator closes.
 */
public interface Communicator extends AutoCloseable {
    /** Matches a message from any rank. */
    int ANY_SOURCE = -1;

    /** Matches a message with any tag. */
    int ANY_TAG = -1;

    /** Returns this rank's number in the group, from 0. */
    int rank();

    /** Returns the number of ranks in the group. */
    int size();

    /**
     * Makes a communicator of the ranks that give the same colour, ordered by key and then by rank. Collective; it fails
     * on all ranks or none.
     */
    Communicator split(int colour, int key);

    /** Makes a communicator of the ranks on this rank's host, in rank order. Collective. */
    Communicator splitByHost();

    /**
     * Makes a window of zeroed memory, which ranks on one host reach directly. Collective; it fails on all ranks or none.
     *
     * @param length this rank's number of elements, which may be 0
     * @throws RmaException if a rank cannot get the memory
     */
    Window allocate(ValueLayout element, long length);

    /**
     * Makes a window of the caller's own memory: native, mapped or a Java array. It must stay alive until {@link
     * Window#free} returns. Collective; it fails on all ranks or none.
     *
     * @throws IllegalArgumentException if the memory is confined, read-only, or not a whole number of elements
     */
    Window expose(ValueLayout element, MemorySegment memory);

    /** Makes a window with no memory yet. Collective; it fails on all ranks or none. */
    DynamicWindow dynamicWindow(ValueLayout element);

    /**
     * Makes a mailbox, whose messages to this rank are given to {@code handler}. Each rank gives its own handler, so no
     * code travels. Collective; it fails on all ranks or none.
     */
    Mailbox mailbox(Mailbox.Handler handler);

    /** Waits until every rank has called it. It completes no window operation. */
    void barrier();

    /** Copies the root's {@code data} into every other rank's. Collective. */
    void broadcast(int root, MemorySegment data);

    /** Combines one value from each rank, and returns the result to all. Collective. */
    long allReduceLong(long value, Op op);

    /** Combines one value from each rank, and returns the result to all. Collective. */
    int allReduceInt(int value, Op op);

    /** Combines one value from each rank, and returns the result to all. Collective. */
    double allReduceDouble(double value, Op op);

    /** Combines one value from each rank, and returns the result to all. Collective. */
    float allReduceFloat(float value, Op op);

    /** Combines the ranks' sources element by element, into every rank's result. Collective. */
    void allReduce(ValueLayout element, MemorySegment source, MemorySegment result, Op op);

    /** Combines the ranks' sources into the root's result; the other ranks' are ignored. Collective. */
    void reduce(int root, ValueLayout element, MemorySegment source, MemorySegment result, Op op);

    /** Gives each rank the combined sources of the ranks up to and including itself. Collective. */
    void scan(ValueLayout element, MemorySegment source, MemorySegment result, Op op);

    /** Gives each rank the combined sources of the ranks before it; rank 0's result is untouched. Collective. */
    void exclusiveScan(ValueLayout element, MemorySegment source, MemorySegment result, Op op);

    /** Combines the ranks' sources, and gives rank i the i-th of {@link #size} equal parts. Collective. */
    void reduceScatter(ValueLayout element, MemorySegment source, MemorySegment result, Op op);

    /** Combines the ranks' sources, and gives rank i the i-th part, of {@code sizes[i]} bytes. Collective. */
    void reduceScatter(ValueLayout element, MemorySegment source, long[] sizes, MemorySegment result, Op op);

    /** Puts equal parts from all ranks, in rank order, into the root's {@code all}; elsewhere it is ignored. Collective. */
    void gather(int root, MemorySegment mine, MemorySegment all);

    /**
     * Gathers {@code sizes[i]} bytes from rank i. Only the root's {@code all} and {@code sizes} are read, so every other
     * rank sends the whole of {@code mine}. Collective.
     */
    void gather(int root, MemorySegment mine, MemorySegment all, long[] sizes);

    /** Gives rank i the i-th equal part of the root's {@code all}, which is ignored elsewhere. Collective. */
    void scatter(int root, MemorySegment all, MemorySegment mine);

    /** Scatters {@code sizes[i]} bytes to rank i. Only the root's {@code all} and {@code sizes} are read. Collective. */
    void scatter(int root, MemorySegment all, long[] sizes, MemorySegment mine);

    /** Puts equal parts from all ranks, in rank order, into every rank's {@code all}. Collective. */
    void allGather(MemorySegment mine, MemorySegment all);

    /** Puts {@code sizes[i]} bytes from rank i, in rank order, into every rank's {@code all}. Collective. */
    void allGather(MemorySegment mine, MemorySegment all, long[] sizes);

    /** Makes the j-th equal part of rank i's source the i-th part of rank j's result. Collective. */
    void allToAll(MemorySegment source, MemorySegment result);

    /** Sends {@code sourceSizes[j]} bytes to rank j, and receives {@code resultSizes[j]} from it. Collective. */
    void allToAll(MemorySegment source, long[] sourceSizes, MemorySegment result, long[] resultSizes);

    /** Combines the ranks' arrays element by element, into each rank's own. Collective. */
    void allReduce(long[] inOut, Op op);

    /** Combines arrays as {@link #allReduce(long[], Op)} does. */
    void allReduce(int[] inOut, Op op);

    /** Combines arrays as {@link #allReduce(long[], Op)} does. */
    void allReduce(double[] inOut, Op op);

    /** Combines arrays as {@link #allReduce(long[], Op)} does. */
    void allReduce(float[] inOut, Op op);

    /**
     * Sends {@code parts[j]} to rank j. The parts may have any lengths. Collective.
     *
     * @return new arrays, of which the i-th came from rank i
     * @throws IllegalArgumentException unless there is a part for each rank
     */
    long[][] allToAll(long[][] parts);

    /** Exchanges arrays as {@link #allToAll(long[][])} does. */
    int[][] allToAll(int[][] parts);

    /** Exchanges arrays as {@link #allToAll(long[][])} does. */
    double[][] allToAll(double[][] parts);

    /** Exchanges arrays as {@link #allToAll(long[][])} does. */
    float[][] allToAll(float[][] parts);

    /** Exchanges arrays as {@link #allToAll(long[][])} does. */
    byte[][] allToAll(byte[][] parts);

    /**
     * Gives every rank the arrays of all, which may have any lengths. Collective.
     *
     * @return new arrays, of which the i-th came from rank i
     */
    long[][] allGather(long[] mine);

    /** Gathers arrays as {@link #allGather(long[])} does. */
    int[][] allGather(int[] mine);

    /** Gathers arrays as {@link #allGather(long[])} does. */
    double[][] allGather(double[] mine);

    /** Gathers arrays as {@link #allGather(long[])} does. */
    float[][] allGather(float[] mine);

    /** Gathers arrays as {@link #allGather(long[])} does. */
    byte[][] allGather(byte[] mine);

    /**
     * Combines the ranks' sources in rank order with a reducer, into every rank's result. Collective.
     *
     * @param element any layout of less than 16 MiB; ranks must agree on its size
     * @throws RmaException on every rank, naming the cause, if the reducer throws on any
     */
    void allReduce(MemoryLayout element, MemorySegment source, MemorySegment result, Reducer reducer);

    /** Reduces as {@link #allReduce(MemoryLayout, MemorySegment, MemorySegment, Reducer)} does, but only to the root. */
    void reduce(int root, MemoryLayout element, MemorySegment source, MemorySegment result, Reducer reducer);

    /**
     * Reduces as {@link #allReduce(MemoryLayout, MemorySegment, MemorySegment, Reducer)} does, but gives each rank the
     * combined sources of the ranks up to and including itself.
     */
    void scan(MemoryLayout element, MemorySegment source, MemorySegment result, Reducer reducer);

    /**
     * Finds the least or greatest of the ranks' values, and the location that came with it. A tie gives the lowest
     * location. The value is that of {@link #allReduceDouble}: a NaN wins, and -0.0 is less than 0.0. Collective.
     *
     * @param op {@link Op#MIN} or {@link Op#MAX}
     */
    Located allReduceLocated(double value, long location, Op op);

    /** Starts a barrier, whose request is done once every rank has started it. Collective. */
    Request barrierAsync();

    /** Starts a {@link #broadcast}. Collective. */
    Request broadcastAsync(int root, MemorySegment data);

    /** Starts an {@link #allReduce(ValueLayout, MemorySegment, MemorySegment, Op)}. Collective. */
    Request allReduceAsync(ValueLayout element, MemorySegment source, MemorySegment result, Op op);

    /** Starts an {@link #allGather(MemorySegment, MemorySegment)}. Collective. */
    Request allGatherAsync(MemorySegment mine, MemorySegment all);

    /** Starts an {@link #allToAll(MemorySegment, MemorySegment)}. Collective. */
    Request allToAllAsync(MemorySegment source, MemorySegment result);

    /**
     * Sends a message. It may wait for its receive, but one up to {@code rma.eager.limit} does not while credit lasts.
     * Messages from one thread to one rank are matched in the order sent.
     *
     * @param tag any number from 0
     */
    void send(int target, int tag, MemorySegment data);

    /** Sends the bytes of {@code data} that {@code type} selects, as {@link #send(int, int, MemorySegment)} does. */
    void send(int target, int tag, MemorySegment data, Datatype type);

    /**
     * Waits for the earliest matching message, and copies it to the start of {@code into}.
     *
     * @param source a rank, or {@link #ANY_SOURCE}
     * @param tag a tag, or {@link #ANY_TAG}
     * @throws IllegalArgumentException if the message is larger than the buffer; it can then be received again
     */
    Status receive(int source, int tag, MemorySegment into);

    /** Receives into the bytes that {@code type} selects, as {@link #receive(int, int, MemorySegment)} does. */
    Status receive(int source, int tag, MemorySegment into, Datatype type);

    /**
     * Starts a send.
     *
     * @throws IllegalStateException if 1,048,576 sends of this rank are unfinished, or one for each 2 KiB of a smaller heap
     */
    Request sendAsync(int target, int tag, MemorySegment data);

    /** Starts a send of the bytes that {@code type} selects. */
    Request sendAsync(int target, int tag, MemorySegment data, Datatype type);

    /**
     * Starts a receive. Receives are matched in the order started; {@link Request#status} gives the envelope.
     *
     * @throws IllegalStateException if 1,048,576 receives of this rank are unfinished, or one for each 2 KiB of a smaller heap
     */
    Request receiveAsync(int source, int tag, MemorySegment into);

    /** Starts a receive into the bytes that {@code type} selects. */
    Request receiveAsync(int source, int tag, MemorySegment into, Datatype type);

    /** Sends and receives at once, so that ranks that exchange messages of any size cannot block one another. */
    Status sendReceive(int target, int sendTag, MemorySegment data, int source, int receiveTag, MemorySegment into);

    /** Waits for a matching message, and returns its envelope without receiving it. */
    Status probe(int source, int tag);

    /** Returns the envelope of a matching message if one has arrived, without waiting or receiving it. */
    Optional<Status> tryProbe(int source, int tag);

    /**
     * Serves what has arrived for this rank, and sends what is waiting, without waiting itself. Nothing needs it, but a long
     * computation that calls it now and then answers other ranks sooner than the background thread does.
     */
    void progress();

    /** Returns what this rank has sent, received and waited so far, in the whole job. It also works after closing. */
    Statistics statistics();

    /**
     * Fails the whole job, from any thread, and returns. Every rank's calls then throw a {@link RankFailedException} that
     * blames this rank and quotes the cause. It does nothing if the job has failed or ended already.
     */
    void fail(Throwable cause);

    /**
     * Ends the whole job, and this JVM with the given status. When ranks are threads, and in {@code Job.call}, it fails the
     * job and throws instead. It never returns.
     */
    void abort(int status, String reason);

    /**
     * Leaves the group. Closing the world closes all that was made from it, waits for all ranks, and releases every
     * thread, file and socket. Closing another communicator does not wait, and its windows live on. Any thread may call
     * it, and closing twice is harmless.
     *
     * @throws RankFailedException from the world, if a rank fails before all have closed
     */
    @Override
    void close();
}
