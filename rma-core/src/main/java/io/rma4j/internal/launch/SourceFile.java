package io.rma4j.internal.launch;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles a source file, and the files of its tree that it names, by the rules of {@code java File.java}. */
final class SourceFile {
    /** The compiler has found errors, and has printed them. */
    static final class Rejected extends Exception {
        private static final long serialVersionUID = 1;

        Rejected(String reason) {
            super(reason);
        }
    }

    /** The JVM's flags that the compiler must know too, and that take a value. */
    private static final Set<String> SHARED_FLAGS =
            Set.of("--add-modules", "--add-exports", "--module-path", "-p", "--limit-modules", "--upgrade-module-path");

    private SourceFile() {}

    static CompiledProgram compile(Path file, String classPath, List<String> jvmFlags, OutputStream errors)
            throws IOException, Rejected {
        if (!Files.isRegularFile(file)) {
            throw new IllegalArgumentException("there is no source file " + file);
        }
        List<String> options = new ArrayList<>(List.of(
                "-proc:none",
                "-g",
                "-Xdiags:verbose",
                "-Xprefer:source",
                "-Xlint:deprecation,unchecked,overrides,-options"));
        options.addAll(List.of("--class-path", classPath));
        for (int i = 0; i < jvmFlags.size(); i++) {
            String flag = jvmFlags.get(i);
            if (flag.equals("--enable-preview")) {
                options.addAll(List.of(
                        flag, "--source", Integer.toString(Runtime.version().feature())));
            } else if (SHARED_FLAGS.contains(flag) && i + 1 < jvmFlags.size()) {
                options.addAll(jvmFlags.subList(i, i + 2));
            } else if (flag.contains("=") && SHARED_FLAGS.contains(flag.substring(0, flag.indexOf('=')))) {
                options.add(flag);
            }
        }
        return compile(file, options, errors);
    }

    static CompiledProgram compile(Path file, List<String> options, OutputStream errors) throws IOException, Rejected {
        // Compilation is a class of its own, so that a runtime without the compiler's classes gets as far as this.
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new IOException(
                    "this Java runtime has no compiler for " + file + "; use a JDK, or launch a compiled class");
        }
        Writer messages = new OutputStreamWriter(errors, Charset.defaultCharset());
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            return new Compilation(compiler, files, file, options).run(messages);
        } finally {
            messages.flush();
        }
    }

    private static final class Compilation extends ForwardingJavaFileManager<StandardJavaFileManager> {
        private final JavaCompiler compiler;
        private final Path file;
        private final List<String> options;
        private final Map<String, byte[]> classes = new HashMap<>();

        Compilation(JavaCompiler compiler, StandardJavaFileManager files, Path file, List<String> options) {
            super(files);
            this.compiler = compiler;
            this.file = file;
            this.options = options;
        }

        CompiledProgram run(Writer messages) throws IOException, Rejected {
            List<JavaFileObject> source =
                    List.of(new AnyName(file, new String(Files.readAllBytes(file), Charset.defaultCharset())));
            JavacTask parser = (JavacTask) compiler.getTask(Writer.nullWriter(), this, null, options, null, source);
            CompilationUnitTree unit = parser.parse().iterator().next();
            String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
            Path root = rootOf(prefix);
            fileManager.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of(root));
            if (!compiler.getTask(messages, this, null, options, null, source).call()) {
                throw new Rejected("cannot compile " + file);
            }
            String first = unit.getTypeDecls().stream()
                    .filter(ClassTree.class::isInstance)
                    .map(type -> prefix + ((ClassTree) type).getSimpleName())
                    .findFirst()
                    .orElseThrow(() -> new Rejected(file + " declares no class"));
            return new CompiledProgram(file, root, options, first, classes);
        }

        /** Returns the top of the file's tree of packages, or its own folder if it lies in none. */
        private Path rootOf(String packagePrefix) {
            Path folder = file.resolveSibling("");
            Path packages = Path.of(packagePrefix.replace('.', '/'));
            return packagePrefix.isEmpty() || !folder.endsWith(packages)
                    ? folder
                    : folder.resolve("../".repeat(packages.getNameCount())).normalize();
        }

        @Override
        public boolean contains(Location location, FileObject candidate) throws IOException {
            return candidate instanceof AnyName || super.contains(location, candidate);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                JavaFileManager.Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:///class"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return new ByteArrayOutputStream() {
                        @Override
                        public void close() {
                            classes.put(name, toByteArray());
                        }
                    };
                }
            };
        }
    }

    /** A source whose public class need not be named after the file. */
    private static final class AnyName extends SimpleJavaFileObject {
        private final String text;

        AnyName(Path file, String text) {
            super(file.toUri(), Kind.SOURCE);
            // Some editors start a file with a byte-order mark, which the compiler rejects.
            this.text = text.startsWith("\uFEFF") ? text.substring(1) : text;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return kind == Kind.SOURCE && !simpleName.equals("module-info") && !simpleName.equals("package-info");
        }
    }
}
