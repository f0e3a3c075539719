package io.rma4j.internal.file.request;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.datatype.Datatype;
import io.rma4j.internal.file.request.RoundBuilder.Round;
import io.rma4j.internal.type.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestBuilderTest {
    private static final long GIB = 1L << 30;

    /** Two clients write through two aggregators with buffers of 10 bytes. No precomputation is a limit of 0. */
    @ParameterizedTest(name = "precomputing up to {0} bytes in {1} entries")
    @CsvSource({"0, 0", "2097152, 65536", "4, 65536", "2097152, 1"})
    void workedExampleGivesExactlyTheseLists(long aheadBytes, int aheadEntries) {
        List<FileAccess> accesses = List.of(
                new FileAccess(new FileView(0, piece(5, 10)), 0, 15),
                new FileAccess(new FileView(5, piece(3, 10)), 0, 9));
        List<Shape> memory = List.of(piece(15, 15), piece(2, 4));
        assertThat(accesses.get(0).low()).isZero();
        assertThat(accesses.get(1).high()).isEqualTo(28);
        Realms realms = Realms.choose(new Hints(Map.of()), 2, 0, 28, 0);
        assertThat(realms).isEqualTo(new Realms(2, 0, 14));

        List<String> rows = new ArrayList<>();
        for (int aggregator = 0; aggregator < 2; aggregator++) {
            RoundBuilder builder = new RoundBuilder(accesses, realms, aggregator, 10, true);
            List<ClientRequests> clients = List.of(
                    new ClientRequests(accesses.get(0), memory.get(0), realms, aggregator),
                    new ClientRequests(accesses.get(1), memory.get(1), realms, aggregator));
            for (int number = 1; number <= 2; number++) {
                Round round = builder.next();
                List<Pieces> row = new ArrayList<>(List.of(round.file()));
                row.addAll(round.buffers());
                for (int client = 0; client < 2; client++) {
                    row.add(new Pieces());
                    clients.get(client).precompute(aheadBytes, aheadEntries);
                    clients.get(client).take(round.buffers().get(client).bytes(), row.getLast());
                }
                rows.add(row.toString());
            }
            assertThat(builder.next().isEmpty()).isTrue();
        }
        // The file; each client's share of the buffer; each client's memory.
        assertThat(rows)
                .containsExactly(
                        "[(0,8)(10,2), (0,5)(8,2), (5,3), (0,7), (0,2)(4,1)]",
                        "[(12,2), (0,2), , (7,2), ]",
                        "[(14,4)(20,6), (0,1)(4,5), (1,3)(9,1), (9,6), (5,1)(8,2)(12,1)]",
                        "[(26,2), , (0,2), , (13,1)(16,1)]");
    }

    @Test
    void realmsFollowTheHints() {
        assertThat(realms(Map.of())).isEqualTo(new Realms(3, 100, 34));
        assertThat(realms(Map.of(Hint.REALM_SIZE, Hint.REALMS_BY_FILE_SIZE))).isEqualTo(new Realms(3, 0, 334));
        assertThat(realms(Map.of(Hint.REALM_SIZE, 7L))).isEqualTo(new Realms(3, 0, 7));
        assertThat(realms(Map.of(Hint.REALM_ALIGNMENT, 16L))).isEqualTo(new Realms(3, 96, 48));
        assertThat(realms(Map.of(Hint.PERSISTENT_REALMS, 1L))).isEqualTo(new Realms(3, 0, 34));
    }

    @Test
    void sievingWriteEndsItsRoundWithTheRealmBlock() {
        List<FileAccess> accesses = List.of(new FileAccess(new FileView(0, piece(2, 4)), 0, 16));
        Realms realms = new Realms(2, 0, 8);
        assertThat(new RoundBuilder(accesses, realms, 1, 100, true).next().file())
                .hasToString("(8,2)(12,2)");
        assertThat(new RoundBuilder(accesses, realms, 1, 100, false).next().file())
                .hasToString("(8,2)(12,2)(24,2)(28,2)");
    }

    @Test
    void offsetsPassFourGibibytes() {
        assertThat(new FileView(0, piece(3 * GIB, 4 * GIB)).fileOffset(3 * GIB + 5))
                .isEqualTo(4_294_967_301L);
    }

    @Test
    void trillionsOfPiecesAreSkippedAndMergedWithoutAWalk() {
        long pieces = 1L << 42;
        List<FileAccess> accesses = IntStream.range(0, 2)
                .mapToObj(rank -> new FileAccess(new FileView(4L * rank, piece(4, 8)), 0, 4 * pieces))
                .toList();
        Round round = new RoundBuilder(accesses, new Realms(2, 0, 4 * pieces), 1, GIB, true).next();
        assertThat(round.file()).hasToString("(" + 4 * pieces + "," + GIB + ")");
        assertThat(round.buffers())
                .allSatisfy(list -> assertThat(list.entries()).isOne());
    }

    @Test
    void irregularPiecesCannotMakeARoundsListsLong() {
        Datatype uneven = Datatype.indexed(new long[] {1, 2, 1}, new long[] {0, 2, 7}, Datatype.of(JAVA_BYTE));
        List<FileAccess> accesses = List.of(new FileAccess(new FileView(0, Shape.of(uneven.resized(0, 10))), 0, GIB));
        Round round = new RoundBuilder(accesses, new Realms(1, 0, FileView.MAX_OFFSET), 0, GIB, false).next();
        assertThat(round.file().entries()).isBetween(1, Pieces.MAX_ENTRIES);
    }

    @Test
    void roundsEqualAMergeOfSingleBytes() {
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            // Each client owns a stretch of every few periods, so that no two pieces tie.
            List<FileAccess> accesses = new ArrayList<>();
            int period = 16;
            for (int start = 0, length; start < period; start += length + random.nextInt(4) / 3) {
                length = random.nextInt(1, period - start + 1);
                FileView view = new FileView(start, piece(length, (long) period * (1 + random.nextInt(5) / 4)));
                accesses.add(new FileAccess(view, random.nextInt(30), random.nextInt(200)));
            }
            Realms realms = new Realms(random.nextInt(1, 4), 0, random.nextInt(1, 300));
            int capacity = random.nextInt(1, 200);
            RoundBuilder builder = new RoundBuilder(accesses, realms, 0, capacity, false);
            List<String> rounds = new ArrayList<>();
            for (Round round = builder.next(); !round.isEmpty(); round = builder.next()) {
                rounds.add(round.toString());
            }
            assertThat(rounds).as("seed %d", seed).isEqualTo(mergeBytes(accesses, realms, capacity));
        }
    }

    private static List<String> mergeBytes(List<FileAccess> accesses, Realms realms, int capacity) {
        List<long[]> bytes = new ArrayList<>();
        for (int client = 0; client < accesses.size(); client++) {
            FileAccess access = accesses.get(client);
            Shape type = access.view().type();
            for (long at = access.position(); at < access.end(); at++) {
                long offset = access.view().displacement() + at / type.size() * type.extent() + at % type.size();
                if (offset / realms.size() % realms.count() == 0) {
                    bytes.add(new long[] {offset, client});
                }
            }
        }
        bytes.sort((a, b) -> Long.compare(a[0], b[0]));
        List<Round> rounds = new ArrayList<>();
        for (int i = 0; i < bytes.size(); i++) {
            if (i % capacity == 0) {
                rounds.add(new Round(
                        new Pieces(), accesses.stream().map(_ -> new Pieces()).toList()));
            }
            rounds.getLast().file().add(bytes.get(i)[0], 1);
            rounds.getLast().buffers().get((int) bytes.get(i)[1]).add(i % capacity, 1);
        }
        return rounds.stream().map(Round::toString).toList();
    }

    private static Realms realms(Map<Hint, Long> hints) {
        return Realms.choose(new Hints(hints), 3, 100, 200, 1000);
    }

    private static Shape piece(long length, long extent) {
        return Shape.of(Datatype.contiguous(length, Datatype.of(JAVA_BYTE)).resized(0, extent));
    }
}
