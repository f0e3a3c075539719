package io.rma4j.internal.bootstrap;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;

/**
 * Reaches the socket that a launcher left open as {@code PMI_FD}, for which Java has no supported API.
 *
 * <p>The descriptor is the launcher's and is never closed here. Hydra kills the job as soon as it closes, before a
 * failed rank could print its error; and a second join would write into whatever had been given the number since.
 */
final class InheritedDescriptor {
    private InheritedDescriptor() {}

    static PmiConnection open(int number) throws IOException {
        if (!mayBeSocket(Integer.toString(number))) {
            throw new IOException("PMI_FD is " + number + ", but this process inherited no such socket; start the JVM"
                    + " straight from the launcher, or with exec, or use mpiexec -pmi-port");
        }
        try {
            FileDescriptor descriptor = wrap(number);
            return new PmiConnection(new FileInputStream(descriptor), new FileOutputStream(descriptor), null);
        } catch (Error e) {
            throw e;
        } catch (Throwable _) {
            return Native.open(number);
        }
    }

    /** Returns whether the descriptor is known to be a socket. */
    static boolean isSocket(String number) {
        return !number.isEmpty() && ProcessTree.link("/proc/self/fd/" + number).startsWith("socket:");
    }

    /** A wrapper may pass on the variable but not the socket, and then the number may be one of the JVM's own files. */
    static boolean mayBeSocket(String number) {
        return isSocket(number) || !new File("/proc/self/fd").isDirectory();
    }

    /**
     * Needs no flag and prints no warning. Naming the unsupported class by a string keeps it out of our own linkage. Exact
     * method handles link 25 ms sooner than reflective calls do.
     */
    private static FileDescriptor wrap(int number) throws Throwable {
        Class<?> type = Class.forName("sun.reflect.ReflectionFactory");
        Object factory = (Object) MethodHandles.lookup()
                .findStatic(type, "getReflectionFactory", MethodType.methodType(type))
                .asType(MethodType.methodType(Object.class))
                .invokeExact();
        MethodHandle unlock = MethodHandles.lookup()
                .bind(
                        factory,
                        "newConstructorForSerialization",
                        MethodType.methodType(Constructor.class, Class.class, Constructor.class));
        Constructor<?> constructor = (Constructor<?>)
                unlock.invokeExact(FileDescriptor.class, FileDescriptor.class.getDeclaredConstructor(int.class));
        return (FileDescriptor)
                MethodHandles.lookup().unreflectConstructor(constructor).invokeExact(number);
    }

    /** For a JDK without that class. It warns unless native access is enabled. */
    static final class Native {
        private Native() {}

        static PmiConnection open(int number) {
            MethodHandle read = bind("read");
            MethodHandle write = bind("write");
            InputStream in = new InputStream() {
                @Override
                public int read() throws IOException {
                    byte[] one = new byte[1];
                    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
                }

                @Override
                public int read(byte[] into, int offset, int length) throws IOException {
                    try (Arena arena = Arena.ofConfined()) {
                        MemorySegment buffer = arena.allocate(length);
                        int count = transfer(read, number, buffer);
                        MemorySegment.copy(buffer, JAVA_BYTE, 0, into, offset, count);
                        return count == 0 && length > 0 ? -1 : count;
                    }
                }
            };
            OutputStream out = new OutputStream() {
                @Override
                public void write(int one) throws IOException {
                    write(new byte[] {(byte) one}, 0, 1);
                }

                @Override
                public void write(byte[] from, int offset, int length) throws IOException {
                    try (Arena arena = Arena.ofConfined()) {
                        MemorySegment rest = arena.allocateFrom(JAVA_BYTE, from).asSlice(offset, length);
                        while (rest.byteSize() > 0) {
                            rest = rest.asSlice(transfer(write, number, rest));
                        }
                    }
                }
            };
            return new PmiConnection(in, out, null);
        }

        @SuppressWarnings("restricted")
        private static MethodHandle bind(String function) {
            Linker linker = Linker.nativeLinker();
            return linker.downcallHandle(
                    linker.defaultLookup().findOrThrow(function),
                    FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG));
        }

        private static int transfer(MethodHandle function, int number, MemorySegment buffer) throws IOException {
            long count;
            try {
                count = (long) function.invokeExact(number, buffer, buffer.byteSize());
            } catch (Throwable e) {
                throw new IOException("cannot use descriptor " + number + " (PMI_FD)", e);
            }
            if (count < 0) {
                throw new IOException("descriptor " + number + " (PMI_FD) is closed or broken");
            }
            return (int) count;
        }
    }
}
