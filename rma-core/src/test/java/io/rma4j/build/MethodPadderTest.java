package io.rma4j.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MethodPadderTest {
    static final class Sample implements IntUnaryOperator {
        @Override
        public int applyAsInt(int divisor) {
            try {
                return 12 / divisor;
            } catch (ArithmeticException e) {
                return -1;
            }
        }
    }

    @TempDir
    Path folder;

    private Path sample;

    @BeforeEach
    void copySample() throws IOException {
        sample = folder.resolve("Sample.class");
        try (InputStream file = getClass().getResourceAsStream("MethodPadderTest$Sample.class")) {
            Files.copy(file, sample);
        }
    }

    private byte[] pad(String list) throws IOException {
        MethodPadder.padAll(Files.writeString(folder.resolve("list"), list), folder);
        return Files.readAllBytes(sample);
    }

    @Test
    void onlyAListedMethodGrowsAndItBehavesAsBefore() throws Exception {
        byte[] padded = pad("# A comment.\n\nSample applyAsInt\n");

        assertThat(ClassFile.of().parse(padded).methods())
                .filteredOn(method -> MethodPadder.length(method) > MethodPadder.LONGEST_INLINED)
                .extracting(method -> method.methodName().stringValue())
                .containsExactly("applyAsInt");
        IntUnaryOperator loaded = MethodHandles.lookup()
                .defineHiddenClass(padded, true)
                .lookupClass()
                .asSubclass(IntUnaryOperator.class)
                .getDeclaredConstructor()
                .newInstance();
        assertThat(loaded.applyAsInt(4)).isEqualTo(3);
        assertThat(loaded.applyAsInt(0)).isEqualTo(-1);
    }

    @Test
    void aSecondBuildDoesNotPadAgain() throws IOException {
        assertThat(pad("Sample applyAsInt")).hasSameSizeAs(pad("Sample applyAsInt"));
    }

    @Test
    void aNameThatNoLongerExistsFailsTheBuild() {
        assertThatThrownBy(() -> pad("Sample renamed")).hasMessageContaining("has no method named renamed");
        assertThatThrownBy(() -> pad("Renamed applyAsInt")).hasMessageContaining("no class is named Renamed");
    }
}
