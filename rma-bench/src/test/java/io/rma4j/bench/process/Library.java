package io.rma4j.bench.process;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The jars that a user of both transports has, or their folders of classes where the build has not packaged them. */
final class Library {
    private Library() {}

    static Path holding(String className) {
        try {
            Class<?> type = Class.forName(className, false, Library.class.getClassLoader());
            return Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (ClassNotFoundException | URISyntaxException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns whether the TCP transport is in its jar, and so has its own copy of Netty. */
    static boolean isPackaged() {
        return Files.isRegularFile(holding("io.rma4j.transport.netty.TcpProvider"));
    }

    static List<Path> entries() {
        List<String> classes = new ArrayList<>(List.of(
                "io.rma4j.Window",
                "io.rma4j.transport.shm.ShmProvider",
                "io.rma4j.transport.netty.TcpProvider",
                "org.agrona.BitUtil",
                "org.slf4j.Logger"));
        if (!isPackaged()) {
            classes.addAll(List.of("io.netty.channel.IoHandler", "io.netty.util.IntSupplier"));
        }
        return classes.stream().map(Library::holding).toList();
    }

    /** Joins entries, and then the folder of the tests' programs, into a class path. */
    static String classPath(List<Path> entries) {
        List<Path> all = new ArrayList<>(entries);
        all.add(holding(Library.class.getName()));
        return path(all);
    }

    static String path(List<Path> entries) {
        return String.join(
                File.pathSeparator, entries.stream().map(Path::toString).toList());
    }
}
