package io.rma4j.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Some methods keep a job's warm-up short only while they are too long for HotSpot to inline into their callers. */
class InliningTest {
    /** The default of HotSpot's {@code FreqInlineSize}. */
    private static final int LONGEST_INLINED = 325;

    @ParameterizedTest
    @CsvSource({
        "internal/window/ArgumentChecks, bulk",
        "internal/window/route/ElementBatch, tryApply",
        "internal/window/origin/PendingOperation, writeNext",
        "internal/window/target/BulkHandler, handle",
        "internal/engine/Engine, poll",
        "internal/engine/Dispatcher, dispatch",
        "internal/engine/Peer, pump",
        "internal/engine/Peer, writePiece",
        "internal/engine/Waits, rest",
        "internal/message/Matcher, onMessage",
        "internal/memory/Copies, bulk",
        "internal/memory/Combiner, combineInto",
        "internal/memory/Combiner, inPlace",
        "internal/loops/DoubleLoops, inArrays",
        "internal/loops/FloatLoops, inArrays",
        "internal/loops/LongLoops, inArrays",
        "internal/loops/IntLoops, inArrays",
        "internal/memory/Kernels, accumulateSome",
        "internal/memory/Packer, move",
        "transport/shm/RingWriter, offer",
        "transport/shm/RingReader, deliver",
        "transport/netty/FrameWriter, offer",
        "transport/netty/FrameReader, poll"
    })
    void aMethodThatMustBeCompiledOnlyOnceIsTooLongToInline(String type, String name) throws IOException {
        try (InputStream file = getClass().getResourceAsStream("/io/rma4j/" + type + ".class")) {
            assertThat(ClassFile.of().parse(file.readAllBytes()).methods())
                    .filteredOn(method -> method.methodName().equalsString(name))
                    .singleElement()
                    .satisfies(method -> assertThat(method.findAttribute(Attributes.code())
                                    .orElseThrow()
                                    .codeLength())
                            .isGreaterThan(LONGEST_INLINED));
        }
    }
}
