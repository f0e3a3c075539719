package io.rma4j.internal.bootstrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection that carries PMI's text. One thread at a time reads; any thread may write or close. */
final class PmiConnection implements Closeable {
    /** The longest line or message, in bytes. */
    static final int MAX_MESSAGE = 16 << 10;

    private static final String ADDRESS = "(?:\\[([^]]+)]|([^:\\s/]+)):(\\d{1,5})";

    private final InputStream in;
    private final OutputStream out;
    private final @Nullable Closeable resource;

    /** A field, so that a read that times out loses nothing. */
    private final StringBuilder line = new StringBuilder();

    /** Closing the connection closes {@code resource}, if there is one. */
    PmiConnection(InputStream in, OutputStream out, @Nullable Closeable resource) {
        this.in = new BufferedInputStream(in);
        this.out = out;
        this.resource = resource;
    }

    static PmiConnection over(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        return new PmiConnection(socket.getInputStream(), socket.getOutputStream(), socket);
    }

    /** Opens the connection that a PMI launcher offers. No read on a port waits longer than {@code timeout}. */
    static PmiConnection toLauncher(Environment environment, Duration timeout) throws IOException {
        if (environment.has("PMI_FD")) {
            return InheritedDescriptor.open(environment.number("PMI_FD"));
        }
        InetSocketAddress address = environment.address("PMI_PORT");
        try {
            return over(connect(address, timeout));
        } catch (IOException e) {
            throw new IOException("cannot reach the launcher at " + describe(address) + " (PMI_PORT): " + e, e);
        }
    }

    /** Connects, looking the name up anew. The socket's reads have the same timeout. */
    static Socket connect(InetSocketAddress address, Duration timeout) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.setReuseAddress(true);
            socket.connect(new InetSocketAddress(address.getHostString(), address.getPort()), millis(timeout));
            socket.setSoTimeout(millis(timeout));
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Returns a socket's timeout, where 0 would mean for ever. */
    static int millis(Duration timeout) {
        return Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE);
    }

    /** Parses {@code host:port} or {@code [IPv6]:port}, without looking the host up. */
    static Optional<InetSocketAddress> parseAddress(String text) {
        Matcher match = Pattern.compile(ADDRESS).matcher(text);
        int port = match.matches() ? Integer.parseInt(match.group(3)) : 0;
        return port < 1 || port > 65535
                ? Optional.empty()
                : Optional.of(InetSocketAddress.createUnresolved(match.group(match.group(1) == null ? 2 : 1), port));
    }

    static String describe(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    /** Reads a PMI-1 message. */
    PmiMessage readLine() throws IOException {
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw closed();
            }
            if (line.length() == MAX_MESSAGE) {
                throw new ProtocolException("a PMI line is longer than " + MAX_MESSAGE + " bytes");
            }
            line.append((char) next);
        }
        String text = line.toString();
        line.setLength(0);
        return PmiMessage.parse(text, ' ');
    }

    /** Reads a PMI-2 message: six characters of length, padded on either side, and the body. */
    PmiMessage readFrame() throws IOException {
        String length = read(6).strip();
        if (!length.matches("[0-9]+") || Integer.parseInt(length) > MAX_MESSAGE) {
            throw new ProtocolException(
                    "a PMI-2 message's length is " + PmiMessage.quote(length) + ", not a number up to " + MAX_MESSAGE);
        }
        return PmiMessage.parse(read(Integer.parseInt(length)), ';');
    }

    void writeLine(String text) throws IOException {
        write(text + "\n");
    }

    void writeFrame(String body) throws IOException {
        String length = Integer.toString(body.length());
        write(length + " ".repeat(6 - length.length()) + body);
    }

    /** One write for one message: Slurm takes each read as a whole command. */
    private synchronized void write(String message) throws IOException {
        out.write(message.getBytes(ISO_8859_1));
    }

    private String read(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw closed();
        }
        return new String(bytes, ISO_8859_1);
    }

    private static EOFException closed() {
        return new EOFException("the connection was closed");
    }

    @Override
    public void close() {
        if (resource != null) {
            closeQuietly(resource);
        }
    }

    static void closeQuietly(Closeable resource) {
        try {
            resource.close();
        } catch (IOException _) {
            // Nothing is buffered here, so nothing is lost.
        }
    }
}
