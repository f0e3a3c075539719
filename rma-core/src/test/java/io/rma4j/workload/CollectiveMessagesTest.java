package io.rma4j.workload;

import static io.rma4j.workload.OperationStreamTest.pullAll;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class CollectiveMessagesTest {
    @Test
    void aBarrierDoublesItsDistance() {
        assertThat(trace(5, 3, Rank::barrier, 1234)).isEqualTo("4<0 2> 0<0 1> 2<0 4>");
    }

    @Test
    void surplusRanksHandTheirPartToANeighbour() {
        Skeleton reduce = rank -> rank.allReduce(8);
        assertThat(trace(6, 2, reduce, 1235)).isEqualTo("3<8 3>");
        assertThat(trace(6, 3, reduce, 1235)).isEqualTo("2> 1<8 1> 5<8 5> 2<8");
        assertThat(trace(6, 4, reduce, 1235)).isEqualTo("5<8 5> 1<8 1>");
    }

    @Test
    void anAllReduceIsCutOnlyAbove2048BytesWithTheRemainderInTheLastBlock() {
        assertThat(trace(4, 0, rank -> rank.allReduce(2048), 1235)).isEqualTo("1<2048 1> 2<2048 2>");
        Skeleton large = rank -> rank.allReduce(4003);
        assertThat(trace(4, 0, large, 1235)).isEqualTo("1<2003 1> 2<1000 2> 2<1000 2> 1<2000 1>");
        assertThat(trace(4, 1, large, 1235)).isEqualTo("0<2000 0> 3<1003 3> 3<1000 3> 0<2003 0>");
        assertThat(trace(4, 3, large, 1235)).isEqualTo("2<2000 2> 1<1000 1> 1<1003 1> 2<2003 2>");
    }

    @Test
    void anAllReduceOfFewerBytesThanRanksIsNotCut() {
        assertThat(Workload.of("wide", 4096, rank -> rank.allReduce(4095)).totals(0))
                .isEqualTo(new Totals(0, 0, 0, 1, 0, 0, 12, 12 * 4095));
    }

    @Test
    void everyRankHearsFromEveryOtherAtAnySize() {
        for (int size = 1; size <= 33; size++) {
            for (Skeleton skeleton : List.<Skeleton>of(Rank::barrier, r -> r.allReduce(8), r -> r.allReduce(9999))) {
                assertThat(heardFrom(Workload.of("collective", size, skeleton)))
                        .extracting(BitSet::cardinality)
                        .containsOnly(size);
            }
        }
    }

    /** Shows a send as target&lt;bytes, and a receive as source&gt;. */
    private static String trace(int size, int rank, Skeleton skeleton, int tag) {
        return pullAll(Workload.of("collective", size, skeleton), rank).stream()
                .map(operation -> switch (operation) {
                    case Operation.Send send when send.tag() == tag -> send.target() + "<" + send.bytes();
                    case Operation.Receive receive when receive.tag() == tag -> receive.source() + ">";
                    default -> operation.toString();
                })
                .collect(Collectors.joining(" "));
    }

    /** Plays all ranks, with each message carrying the set of ranks that its sender has heard from. */
    private static List<BitSet> heardFrom(Workload workload) {
        List<BitSet> heard = new ArrayList<>();
        List<Queue<Operation>> programs = new ArrayList<>();
        for (int rank = 0; rank < workload.size(); rank++) {
            heard.add(BitSet.valueOf(new long[] {1L << rank}));
            programs.add(new ArrayDeque<>());
            workload.run(rank, programs.getLast()::add);
        }
        Map<List<Integer>, Queue<BitSet>> links = new HashMap<>();
        for (boolean moved = true; moved; ) {
            moved = false;
            for (Queue<Operation> program : programs) {
                if (play(program.peek(), links, heard)) {
                    program.remove();
                    moved = true;
                }
            }
        }
        assertThat(programs).allMatch(Queue::isEmpty);
        assertThat(links.values()).allMatch(Queue::isEmpty);
        return heard;
    }

    private static boolean play(Operation operation, Map<List<Integer>, Queue<BitSet>> links, List<BitSet> heard) {
        if (operation instanceof Operation.Send send) {
            return link(links, send.source(), send.target())
                    .add((BitSet) heard.get(send.source()).clone());
        }
        if (operation instanceof Operation.Receive receive
                && !link(links, receive.source(), receive.target()).isEmpty()) {
            heard.get(receive.target())
                    .or(link(links, receive.source(), receive.target()).remove());
            return true;
        }
        return false;
    }

    private static Queue<BitSet> link(Map<List<Integer>, Queue<BitSet>> links, int source, int target) {
        return links.computeIfAbsent(List.of(source, target), _ -> new ArrayDeque<>());
    }
}
