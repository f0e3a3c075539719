package io.rma4j.transport.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * A C function whose arguments and result are integers or pointers.
 *
 * <p>Every function is called through one handle that takes seven longs, because the JVM needs milliseconds to link each
 * further signature. The 64-bit calling conventions of Linux allow that: a function ignores the arguments that it does
 * not declare. The caller must cast a result that is narrower than a long, since its upper bits are undefined.
 */
@SuppressWarnings("restricted")
final class NativeFunction {
    /** All of the process's memory, in which an offset is an address. */
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private final MemorySegment address;
    private final CallLock lock;

    NativeFunction(long address) {
        this(MemorySegment.ofAddress(address), new CallLock());
    }

    private NativeFunction(MemorySegment address, CallLock lock) {
        this.address = address;
        this.lock = lock;
    }

    /** Returns the same function, whose calls exclude those of all others that share the lock. */
    NativeFunction under(CallLock shared) {
        return new NativeFunction(address, shared);
    }

    static NativeFunction ofLibc(String name) {
        return new NativeFunction(
                Linker.nativeLinker().defaultLookup().findOrThrow(name).address());
    }

    long call(long a) {
        return call(a, 0, 0, 0, 0, 0, 0);
    }

    long call(long a, long b) {
        return call(a, b, 0, 0, 0, 0, 0);
    }

    long call(long a, long b, long c) {
        return call(a, b, c, 0, 0, 0, 0);
    }

    long call(long a, long b, long c, long d, long e, long f, long g) {
        lock.lock();
        try {
            return (long) CALL.invokeExact(address, a, b, c, d, e, f, g);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new AssertionError("a C function cannot throw", checked);
        } finally {
            lock.held = 0;
        }
    }
}
