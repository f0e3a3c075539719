package io.rma4j.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The build pads the methods that a module lists as not inlined, and they reach its jar in that form. */
class InliningTest {
    /** The default of HotSpot's {@code FreqInlineSize}. */
    private static final int LONGEST_INLINED = 325;

    @ParameterizedTest
    @CsvSource({
        "internal/memory/Copies, toLongs",
        "transport/shm/RingWriter, copyIn",
        "transport/netty/FrameWriter, write"
    })
    void aShortMethodOnItsModulesListIsTooLongToInline(String type, String name) throws IOException {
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
