package io.rma4j.internal.launch;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Loads a compiled source file as {@code java File.java} does: its classes come before the class path's, the files of
 * its tree are resources, and a source there that only reflection names is compiled when it is asked for.
 */
final class ProgramLoader extends URLClassLoader {
    private final CompiledProgram program;
    private final CodeSource origin;
    private final Map<String, byte[]> classes;

    ProgramLoader(CompiledProgram program) throws IOException {
        super(new URL[] {program.root().toUri().toURL()});
        this.program = program;
        origin = new CodeSource(program.source().toUri().toURL(), (CodeSigner[]) null);
        classes = new ConcurrentHashMap<>(program.classes());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!classes.containsKey(name)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded == null ? findClass(name) : loaded;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!classes.containsKey(name)) {
            compileLate(name);
        }
        byte[] bytes = classes.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length, origin);
    }

    @Override
    public @Nullable InputStream getResourceAsStream(String name) {
        byte[] bytes = name.endsWith(".class")
                ? classes.get(name.replaceFirst("\\.class$", "").replace('/', '.'))
                : null;
        return bytes == null ? super.getResourceAsStream(name) : new ByteArrayInputStream(bytes);
    }

    private void compileLate(String name) throws ClassNotFoundException {
        String outermost = name.replaceFirst("\\$.*", "");
        Path file = program.root().resolve(outermost.replace('.', '/') + ".java");
        if (!classes.containsKey(outermost) && Files.isRegularFile(file)) {
            try {
                SourceFile.compile(file, program.options(), System.err)
                        .classes()
                        .forEach(classes::putIfAbsent);
            } catch (IOException | SourceFile.Rejected e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
