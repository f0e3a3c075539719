package io.rma4j.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.transport.contract.Recorder;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RingReaderTest {
    @ParameterizedTest
    @CsvSource({
        "1, 1",
        "128, 122",
        "128, 0",
        "128, -7",
        "256, 1",
        "640, 600",
        "2147483647, 1",
        "24, -1",
        "4096, -1",
        "2147483647, -1"
    })
    void aDamagedRecordIsNeverDelivered(int length, int type) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ring = arena.allocate(4096 + RingBufferDescriptor.TRAILER_LENGTH, 8);
            MemorySegment frame = arena.allocate(8);
            assertThat(new RingWriter(ring, 504).offer(frame, 8, frame, 0, 0)).isTrue();
            ring.set(JAVA_INT, 128, length);
            ring.set(JAVA_INT, 132, type);

            RingReader reader = new RingReader(1, ring, 504);
            Recorder recorder = new Recorder();
            reader.poll(recorder);
            reader.poll(recorder);

            assertThat(reader.isDamaged()).isTrue();
            assertThat(recorder.from(1)).hasSize(1);
        }
    }
}
