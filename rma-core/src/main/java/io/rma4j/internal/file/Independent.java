package io.rma4j.internal.file;

import io.rma4j.internal.type.Cursor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** One rank's access to the file by itself, in batches of bounded size. */
final class Independent {
    private Independent() {}

    static void move(Storage storage, Hints hints, Direction direction, Access access, Memory memory)
            throws IOException {
        if (access.bytes() == 0) {
            return;
        }
        long bufferSize = hints.get(Hint.SIEVE_BUFFER_SIZE);
        boolean inPlace = memory.type().isDense();
        Cursor view = access.view().cursorAt(access.position());
        Cursor data = new Cursor(memory.type());
        Pieces file = new Pieces();
        try (Sieve sieve = new Sieve(storage, direction, hints, bufferSize);
                Scratch scratch = new Scratch()) {
            for (long done = 0; done < access.bytes(); done += file.bytes()) {
                long wanted = Math.min(access.bytes() - done, inPlace ? Long.MAX_VALUE : bufferSize);
                file.clear();
                long bytes = file.addFrom(view, access.view().displacement(), wanted, Pieces.MAX_ENTRIES);
                if (inPlace) {
                    sieve.move(file, memory.segment().asSlice(memory.type().lowest() + done, bytes));
                    continue;
                }
                MemorySegment packed = scratch.take(bytes);
                if (direction == Direction.WRITE) {
                    data.pack(memory.segment(), 0, packed, 0, bytes);
                }
                sieve.move(file, packed);
                if (direction == Direction.READ) {
                    data.unpack(packed, 0, memory.segment(), 0, bytes);
                }
            }
        }
    }
}
