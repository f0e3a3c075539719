package io.rma4j.bench.sweep;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Finds a cell's nearest neighbours: on each axis, the cell that has the next more ordinary value there and is otherwise
 * the same, and the cells of the next size either way.
 */
final class Neighbours {
    /** In each chain, a label's nearest is the one before it. */
    private static final List<String> CHAINS = List.of(
            "SUM < PRODUCT",
            "SUM < MIN < MAX",
            "SUM < XOR < OR < AND",
            "SUM < REPLACE",
            "REPLACE < NO_OP",
            "long < double < float",
            "long < int < short < char",
            "short < byte",
            "native < array < array overload",
            "native < unaligned",
            "exposed < exposed array",
            "exposed < dynamic",
            "put < accumulate",
            "get < getAndAccumulate",
            "contiguous < rows < short rows < column < irregular < shuffled",
            "column < reversed",
            "column < column of ints < records",
            "short rows < box",
            "short rows < ragged",
            "at target < at origin",
            "at target < on both sides",
            "put < putAsync < accumulateAsync",
            "getAsync < getAndAccumulateAsync",
            "1 at a time < 16 at a time < 256 at a time < 4096 at a time",
            "sendReceive < sendAsync",
            "allToAll < allGather < allGatherAsync",
            "allToAll < allToAllAsync",
            "allToAll < sized allToAll < allToAll of arrays",
            "allGather < sized allGather < allGather of arrays",
            "allGather < gather < sized gather",
            "allGather < scatter < sized scatter",
            "allReduce < broadcast < broadcastAsync",
            "allReduce < allReduceAsync",
            "allReduce < allReduce in place",
            "allReduce < allReduce with a reducer",
            "allReduce < reduce",
            "allReduce < scan < exclusiveScan",
            "allReduce < reduceScatter < sized reduceScatter",
            "allReduce < barrier < barrierAsync",
            "allReduce < allReduceLocated",
            "loop of puts < scattered put",
            "loop of gets < scattered getAsync",
            "loop of accumulates < scattered accumulate",
            "loop of getAndAccumulates < scattered getAndAccumulateAsync < scattered compareAndExchangeAsync");

    private final Map<String, String> nearest = new HashMap<>();
    private final Map<List<String>, NavigableMap<Long, Cell>> bySize = new HashMap<>();

    Neighbours(List<Cell> cells) {
        for (String chain : CHAINS) {
            String[] labels = chain.split(" < ", -1);
            for (int i = 1; i < labels.length; i++) {
                nearest.put(labels[i], labels[i - 1]);
            }
        }
        for (Cell cell : cells) {
            bySize.computeIfAbsent(cell.labels(), _ -> new TreeMap<>()).put(cell.bytes(), cell);
        }
    }

    List<Cell> of(Cell cell) {
        List<Cell> found = new ArrayList<>();
        for (int axis = 0; axis < cell.labels().size(); axis++) {
            // Where the grid has no cell for the nearest label, the one before that stands in.
            List<String> labels = new ArrayList<>(cell.labels());
            for (String label = nearest.get(labels.get(axis)); label != null; label = nearest.get(label)) {
                labels.set(axis, label);
                Cell neighbour = sizes(labels).get(cell.bytes());
                if (neighbour != null) {
                    found.add(neighbour);
                    break;
                }
            }
        }
        NavigableMap<Long, Cell> sizes = sizes(cell.labels());
        sizes.headMap(cell.bytes(), false).reversed().values().stream().limit(1).forEach(found::add);
        sizes.tailMap(cell.bytes(), false).values().stream().limit(1).forEach(found::add);
        return found;
    }

    private NavigableMap<Long, Cell> sizes(List<String> labels) {
        return bySize.getOrDefault(labels, new TreeMap<>());
    }
}
