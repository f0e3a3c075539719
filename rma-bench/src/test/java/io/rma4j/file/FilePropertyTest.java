package io.rma4j.file;

import static io.rma4j.file.Fixtures.BYTE;
import static io.rma4j.file.Fixtures.filled;
import static io.rma4j.file.Fixtures.job;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.rma4j.Communicator;
import io.rma4j.datatype.Datatype;
import io.rma4j.file.FileHint.Use;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks random views, memory types and hints against a byte array. All ranks draw the same case from its seed. */
@SuppressWarnings("ArrayRecordComponent") // These records are never compared.
class FilePropertyTest {
    private static final int SCALE = Integer.getInteger("scale", 1);

    /** A type, and the offsets of the bytes in one copy of it. */
    private record Layout(Datatype type, int[] offsets) {
        int offsetAt(int position) {
            return position / offsets.length * (int) type.extent() + offsets[position % offsets.length];
        }
    }

    private record Share(int displacement, Layout view, int position, Layout memory, byte[] content) {
        int length() {
            return memory.offsets.length;
        }

        int fileOffset(int index) {
            return displacement + view.offsetAt(position + index);
        }
    }

    @ParameterizedTest(name = "{1} ranks on {0}")
    @CsvSource({
        "local, 1, 100",
        "local, 2, 100",
        "local, 3, 100",
        "local, 4, 60",
        "local, 5, 60",
        "shm, 3, 20",
        "tcp, 4, 15"
    })
    void fileMatchesAByteArray(String transport, int ranks, int cases, @TempDir Path folder) {
        job(ranks).transport(transport).run(world -> {
            for (int seed = 0; seed < cases * SCALE; seed++) {
                try {
                    runCase(
                            world,
                            folder.resolve("case" + seed),
                            new Random((seed * 8L + ranks) * 0x9E3779B97F4A7C15L));
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError("seed " + seed, e);
                }
            }
        });
    }

    private static void runCase(Communicator world, Path path, Random random) throws IOException {
        byte[] model = new byte[random.nextInt(400)];
        random.nextBytes(model);
        if (world.rank() == 0) {
            Files.write(path, model);
        }
        try (ParallelFile file = ParallelFile.open(world, path, options(random))) {
            for (int step = 0; step < 4; step++) {
                if (random.nextBoolean()) {
                    model = write(world, file, model, random);
                } else {
                    read(world, file, model, random);
                }
                world.barrier();
            }
            assertEquals(model.length, file.size());
            assertArrayEquals(model, Files.readAllBytes(path));
        }
    }

    private static byte[] write(Communicator world, ParallelFile file, byte[] before, Random random) {
        List<Share> shares = random.nextInt(4) == 0 ? anyShares(world, random) : disjointShares(world, random);
        // Where ranks overlap they write the same values, so that the outcome is defined.
        int salt = random.nextInt();
        byte[] model = before.clone();
        for (Share share : shares) {
            for (int i = 0; i < share.length(); i++) {
                int offset = share.fileOffset(i);
                model = offset < model.length ? model : Arrays.copyOf(model, offset + 1);
                model[offset] = (byte) (((offset + salt) * 0x9E3779B9) >> 24);
                share.content[share.memory.offsets[i]] = model[offset];
            }
        }
        Share mine = shares.get(world.rank());
        file.setView(mine.displacement, mine.view.type);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment data = segmentOf(mine.content, arena, random).asReadOnly();
            long count = random.nextInt(4) == 0
                    ? file.write(mine.position, data, mine.memory.type)
                    : file.writeAll(mine.position, data, mine.memory.type);
            assertEquals(mine.length(), count);
        }
        return model;
    }

    private static void read(Communicator world, ParallelFile file, byte[] model, Random random) {
        Share mine =
                (random.nextBoolean() ? anyShares(world, random) : disjointShares(world, random)).get(world.rank());
        byte[] expected = mine.content.clone();
        int found = 0;
        for (; found < mine.length() && mine.fileOffset(found) < model.length; found++) {
            expected[mine.memory.offsets[found]] = model[mine.fileOffset(found)];
        }
        file.setView(mine.displacement, mine.view.type);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment data = segmentOf(mine.content, arena, random);
            long count = random.nextInt(4) == 0
                    ? file.read(mine.position, data, mine.memory.type)
                    : file.readAll(mine.position, data, mine.memory.type);
            assertEquals(found, count);
            assertArrayEquals(expected, data.toArray(JAVA_BYTE));
        }
    }

    /** Deals the stretches of one period out to the ranks, leaving some as holes. */
    private static List<Share> disjointShares(Communicator world, Random random) {
        List<Integer> owners =
                new ArrayList<>(IntStream.range(0, world.size()).boxed().toList());
        random.ints(random.nextInt(6), -1, world.size()).forEach(owners::add);
        Collections.shuffle(owners, random);
        int[] bytes = owners.stream()
                .flatMapToInt(
                        owner -> IntStream.range(0, 1 << random.nextInt(5)).map(_ -> owner))
                .toArray();
        int displacement = random.nextInt(50);
        List<Share> shares = new ArrayList<>();
        for (int rank = 0; rank < world.size(); rank++) {
            int owner = rank;
            int[] offsets = IntStream.range(0, bytes.length)
                    .filter(i -> bytes[i] == owner)
                    .toArray();
            shares.add(share(displacement, listed(offsets, bytes.length), random));
        }
        return shares;
    }

    private static List<Share> anyShares(Communicator world, Random random) {
        List<Share> shares = new ArrayList<>();
        for (int rank = 0; rank < world.size(); rank++) {
            int length = random.nextInt(1, 10);
            Layout view = vector(random.nextInt(1, 6), length, length + random.nextInt(8));
            shares.add(share(random.nextInt(100), view, random));
        }
        return shares;
    }

    private static Share share(int displacement, Layout view, Random random) {
        int count = random.nextInt(6) == 0 ? 0 : random.nextInt(25);
        int length = random.nextInt(1, 10);
        Layout memory = vector(count, length, length + random.nextInt(2) * random.nextInt(5));
        if (random.nextInt(5) == 0) {
            List<Integer> shuffled =
                    new ArrayList<>(IntStream.of(memory.offsets).boxed().toList());
            Collections.shuffle(shuffled, random);
            memory = listed(shuffled.stream().mapToInt(i -> i).toArray(), memory.type.extent());
        }
        int capacity = Math.ceilDiv((int) memory.type.extent() + 1, 4) * 4;
        return new Share(displacement, view, random.nextInt(20), memory, filled(capacity, -1));
    }

    private static Layout vector(int count, int length, int stride) {
        int[] offsets = IntStream.range(0, count * length)
                .map(i -> i / length * stride + i % length)
                .toArray();
        return new Layout(Datatype.vector(count, length, stride, BYTE), offsets);
    }

    private static Layout listed(int[] offsets, long extent) {
        long[] ones = LongStream.generate(() -> 1).limit(offsets.length).toArray();
        Datatype type =
                Datatype.indexed(ones, IntStream.of(offsets).asLongStream().toArray(), BYTE);
        return new Layout(type.resized(0, extent), offsets);
    }

    private static MemorySegment segmentOf(byte[] content, Arena arena, Random random) {
        MemorySegment segment = switch (random.nextInt(3)) {
            case 0 -> MemorySegment.ofArray(new byte[content.length]);
            case 1 -> MemorySegment.ofArray(new int[content.length / 4]);
            default -> arena.allocate(content.length + 1).asSlice(1);
        };
        return segment.copyFrom(MemorySegment.ofArray(content));
    }

    private static OpenOption[] options(Random random) {
        List<OpenOption> options = new ArrayList<>(List.of(
                FileHint.bufferSize(1 + random.nextInt(1 << random.nextInt(2, 10))),
                FileHint.aggregators(random.nextInt(1, 7)),
                FileHint.aggregateReads(use(random)),
                FileHint.aggregateWrites(use(random)),
                FileHint.sieveReads(use(random)),
                FileHint.sieveWrites(use(random)),
                FileHint.sieveBufferSize(random.nextInt(1, 100)),
                FileHint.sieveThreshold(random.nextInt(101)),
                FileHint.realmAlignment(random.nextInt(1, 40)),
                FileHint.persistentRealms(),
                random.nextInt(3) == 0 ? FileHint.realmsByFileSize() : FileHint.realmSize(random.nextInt(1, 60))));
        options.removeIf(_ -> random.nextInt(3) == 0);
        options.addAll(List.of(READ, WRITE));
        return options.toArray(OpenOption[]::new);
    }

    private static Use use(Random random) {
        return List.of(Use.values()).get(random.nextInt(3));
    }
}
