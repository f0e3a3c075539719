package io.rma4j.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A source file's classes, which the launcher compiles once and hands to every rank in a temporary file.
 *
 * @param root the top of the source's tree of packages
 * @param options the compiler's, for a file of that tree that is first named at run time
 * @param mainClass the first class in the source
 */
record CompiledProgram(Path source, Path root, List<String> options, String mainClass, Map<String, byte[]> classes) {
    private static final int VERSION = 1;

    /** Returns a new file that only this user can read. */
    Path save() throws IOException {
        Path file = Files.createTempFile("rma4j-", ".classes");
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            out.writeInt(VERSION);
            out.writeUTF(source.toString());
            out.writeUTF(root.toString());
            out.writeInt(options.size());
            for (String option : options) {
                // A class path may be longer than writeUTF allows.
                write(out, option.getBytes(UTF_8));
            }
            out.writeUTF(mainClass);
            out.writeInt(classes.size());
            for (Map.Entry<String, byte[]> type : classes.entrySet()) {
                out.writeUTF(type.getKey());
                write(out, type.getValue());
            }
        } catch (IOException e) {
            Files.delete(file);
            throw e;
        }
        return file.toAbsolutePath();
    }

    static CompiledProgram load(Path file) throws IOException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            if (in.readInt() != VERSION) {
                throw new IOException(file + " was written by another version of the launcher");
            }
            Path source = Path.of(in.readUTF());
            Path root = Path.of(in.readUTF());
            List<String> options = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                options.add(new String(in.readNBytes(in.readInt()), UTF_8));
            }
            String mainClass = in.readUTF();
            Map<String, byte[]> classes = new HashMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                classes.put(in.readUTF(), in.readNBytes(in.readInt()));
            }
            return new CompiledProgram(source, root, options, mainClass, classes);
        }
    }

    private static void write(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }
}
