package io.rma4j.file;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.rma4j.datatype.Datatype;
import io.rma4j.job.InJvm;
import io.rma4j.job.Job;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;

/** What the tests of parallel files share. */
final class Fixtures {
    static final Datatype BYTE = Datatype.of(JAVA_BYTE);

    private Fixtures() {}

    static InJvm job(int ranks) {
        return Job.inJvm(ranks).timeout(Duration.ofSeconds(90));
    }

    /** Returns a type that selects the first {@code length} bytes of every {@code period}. */
    static Datatype piece(long length, long period) {
        return Datatype.contiguous(length, BYTE).resized(0, period);
    }

    static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    static MemorySegment data(int length, int value) {
        return MemorySegment.ofArray(filled(length, value));
    }
}
