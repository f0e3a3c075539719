package io.rma4j.bench.process;

import io.rma4j.transport.Transport;
import io.rma4j.transport.TransportContext;
import io.rma4j.transport.TransportProvider;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.ServiceLoader;

/**
 * A plug-in transport: TCP, with addresses that begin with 5,000 arbitrary bytes, which every receiver checks. The
 * property {@code ports} lists what a rank advertises after them: loopback ports, and "own" for its true address.
 */
public final class Detour implements TransportProvider {
    private static final int PADDING = 5000;

    /** Returns the JVM flags that choose this transport. */
    static List<String> flags(Path folder) throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve(TransportProvider.class.getName()), Detour.class.getName());
        return List.of("-cp", Child.CLASS_PATH + File.pathSeparator + folder, "-Drma.transport=detour");
    }

    @Override
    public String name() {
        return "detour";
    }

    @Override
    public Transport open(TransportContext context) throws IOException {
        Transport tcp = ServiceLoader.load(TransportProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.name().equals("tcp"))
                .findFirst()
                .orElseThrow()
                .open(context);
        InvocationHandler handler = (_, method, arguments) -> {
            try {
                return switch (method.getName()) {
                    case "address" -> advertise(context.rank(), tcp.address());
                    case "connect" -> method.invoke(tcp, unpad((List<?>) arguments[0]));
                    default -> method.invoke(tcp, arguments);
                };
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (Transport)
                Proxy.newProxyInstance(Detour.class.getClassLoader(), new Class<?>[] {Transport.class}, handler);
    }

    private static byte[] padding(int rank) {
        byte[] bytes = new byte[PADDING];
        new Random(rank).nextBytes(bytes);
        return bytes;
    }

    /** A TCP address is two bytes of version, and then for each place the host's length, the host and the port. */
    private static byte[] advertise(int rank, byte[] own) {
        ByteBuffer out = ByteBuffer.allocate(2 * PADDING).put(padding(rank)).put(own, 0, 2);
        for (String port : System.getProperty("ports", "own").split(",", -1)) {
            if (port.equals("own")) {
                out.put(own, 2, own.length - 2);
            } else {
                out.put(new byte[] {4, 127, 0, 0, 1}).putChar((char) Integer.parseInt(port));
            }
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    private static List<byte[]> unpad(List<?> addresses) throws IOException {
        List<byte[]> plain = new ArrayList<>();
        for (Object each : addresses) {
            byte[] address = (byte[]) each;
            if (!Arrays.equals(Arrays.copyOf(address, PADDING), padding(plain.size()))) {
                throw new IOException("the address of rank " + plain.size() + " was changed on its way");
            }
            plain.add(Arrays.copyOfRange(address, PADDING, address.length));
        }
        return plain;
    }
}
