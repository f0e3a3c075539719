package io.rma4j.transport.ucx;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Provides the transport named {@code ucx}. */
public final class UcxProvider implements TransportProvider {
    /** Makes the provider; {@link java.util.ServiceLoader} calls this. It loads nothing of UCX. */
    public UcxProvider() {}

    @Override
    public String name() {
        return "ucx";
    }

    @Override
    public Transport open(TransportContext context) throws IOException {
        requireNativeAccess();
        UcxLibrary library =
                UcxLibrary.load(context.settings().text("rma.ucx.library").orElse(UcxLibrary.SYSTEM_NAME));
        return new UcxTransport(library, context, false);
    }

    /** Asks before {@link NativeFunction} is loaded, since a class whose initialiser fails stays unusable. */
    @SuppressWarnings("restricted")
    private static void requireNativeAccess() throws IOException {
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
        } catch (IllegalCallerException e) {
            throw new IOException(
                    "this JVM refuses the native access that UCX needs; pass --enable-native-access=ALL-UNNAMED"
                            + " (or =io.rma4j.transport.ucx on the module path)",
                    e);
        }
    }
}
