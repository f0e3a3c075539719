package io.rma4j.build;

import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A step of the build, which keeps HotSpot from inlining the methods that a module lists in {@code
 * src/main/not-inlined.txt}. HotSpot inlines no method of over 325 bytes, so this appends unreachable code to shorter
 * ones. Each is then compiled once, and not again into each of its callers, which shortens the warm-up of every job.
 *
 * <p>Usage: MethodPadder LIST CLASSES, with the module's classes and dependencies on the class path.
 */
public final class MethodPadder {
    /** The default of HotSpot's {@code FreqInlineSize}. */
    static final int LONGEST_INLINED = 325;

    private MethodPadder() {}

    public static void main(String[] args) throws IOException {
        padAll(Path.of(args[0]), Path.of(args[1]));
    }

    /** Each line of the list is a comment, or the simple name of a class followed by the names of its methods. */
    static void padAll(Path list, Path classes) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(classes)) {
            files = all.toList();
        }
        for (String line : Files.readAllLines(list)) {
            if (line.isBlank() || line.startsWith("#")) {
                continue;
            }
            List<String> words = List.of(line.strip().split("\\s+"));
            Path file = files.stream()
                    .filter(path -> path.endsWith(words.getFirst() + ".class"))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(list + ": no class is named " + words.getFirst()));
            for (String method : words.subList(1, words.size())) {
                Files.write(file, pad(Files.readAllBytes(file), method));
            }
        }
    }

    /** Pads every method of that name. */
    private static byte[] pad(byte[] bytes, String name) {
        ClassModel type = ClassFile.of().parse(bytes);
        if (type.methods().stream().noneMatch(method -> method.methodName().equalsString(name))) {
            throw new IllegalArgumentException(type.thisClass().asInternalName() + " has no method named " + name);
        }
        ClassTransform padding = ClassTransform.transformingMethodBodies(
                method -> method.methodName().equalsString(name) && length(method) <= LONGEST_INLINED,
                CodeTransform.endHandler(MethodPadder::appendUnreachable));
        return ClassFile.of().transformClass(type, padding);
    }

    private static void appendUnreachable(CodeBuilder code) {
        for (int i = 0; i < LONGEST_INLINED; i++) {
            code.nop();
        }
        code.athrow();
    }

    static int length(MethodModel method) {
        return method.findAttribute(Attributes.code())
                .map(CodeAttribute::codeLength)
                .orElseThrow(() -> new IllegalArgumentException(method.methodName() + " has no code"));
    }
}
