package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rma4j.internal.type.Element;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ElementMemoryTest {
    @ParameterizedTest
    @EnumSource
    void everyElementAtEveryOffsetHasTheBitsThatTheSegmentHas(MemoryKind kind) {
        Random random = new Random(1);
        byte[] bytes = new byte[32];
        for (Element element : Element.values()) {
            for (int offset = 0; offset + element.bytes() <= bytes.length; offset++) {
                random.nextBytes(bytes);
                MemorySegment expected = MemorySegment.ofArray(bytes);
                MemorySegment memory = kind.holding(bytes);
                var elements = new ElementMemory(memory);
                long bits = random.nextLong() >> (Long.SIZE - Byte.SIZE * element.bytes());

                var _ = elements.touch(offset);
                long old = elements.load(elements.view(), element, offset);
                elements.store(elements.view(), element, offset, bits);

                assertThat(old).as("%s at %d", element, offset).isEqualTo(Scalars.load(element, expected, offset));
                Scalars.store(element, expected, offset, bits);
                assertThat(memory.toArray(JAVA_BYTE))
                        .as("%s at %d", element, offset)
                        .isEqualTo(bytes);
            }
        }
    }
}
