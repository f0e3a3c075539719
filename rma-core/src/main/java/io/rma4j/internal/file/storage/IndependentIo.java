package io.rma4j.internal.file.storage;

import io.rma4j.internal.file.request.Direction;
import io.rma4j.internal.file.request.FileAccess;
import io.rma4j.internal.file.request.Hint;
import io.rma4j.internal.file.request.Hints;
import io.rma4j.internal.file.request.Pieces;
import io.rma4j.internal.file.request.UserBuffer;
import io.rma4j.internal.memory.Span;
import io.rma4j.internal.type.Cursor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** One rank's access to the file by itself, in batches of bounded size. */
public final class IndependentIo {
    private IndependentIo() {}

    public static void move(Storage storage, Hints hints, Direction direction, FileAccess access, UserBuffer memory)
            throws IOException {
        if (access.bytes() == 0) {
            return;
        }
        long bufferSize = hints.get(Hint.SIEVE_BUFFER_SIZE);
        boolean inPlace = memory.type().isDense();
        Cursor view = access.view().cursorAt(access.position());
        Span data = Span.of(memory.segment(), 0, memory.type());
        Pieces file = new Pieces();
        try (Sieve sieve = new Sieve(storage, direction, hints, bufferSize);
                IoBuffer packBuffer = new IoBuffer()) {
            for (long done = 0; done < access.bytes(); done += file.bytes()) {
                long wanted = Math.min(access.bytes() - done, inPlace ? Long.MAX_VALUE : bufferSize);
                file.clear();
                long bytes = file.addFrom(view, access.view().displacement(), wanted, Pieces.MAX_ENTRIES);
                if (inPlace) {
                    sieve.move(file, memory.segment().asSlice(memory.type().lowest() + done, bytes));
                    continue;
                }
                MemorySegment packed = packBuffer.take(bytes);
                if (direction == Direction.WRITE) {
                    data.read(packed, 0, bytes);
                }
                sieve.move(file, packed);
                if (direction == Direction.READ) {
                    data.write(packed, 0, bytes);
                }
            }
        }
    }
}
