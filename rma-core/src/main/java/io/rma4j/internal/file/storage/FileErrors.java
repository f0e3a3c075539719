package io.rma4j.internal.file.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rma4j.RmaException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Makes the exception for a failed file operation, and encodes its kind and reason for the other ranks. */
public final class FileErrors {
    public static final int ENCODED_BYTES = 1024;

    private static final byte MISTAKE = 0;
    private static final byte MISSING = 1;
    private static final byte DENIED = 2;
    private static final byte EXISTS = 3;
    private static final byte OTHER = 4;

    private FileErrors() {}

    public static RmaException of(int rank, String method, Path path, Exception cause) {
        return new RmaException(message(rank, method, path, reason(cause)), cause);
    }

    public static void encode(Exception failure, byte[] encoded) {
        byte kind = switch (failure) {
            case NoSuchFileException _ -> MISSING;
            case AccessDeniedException _ -> DENIED;
            case FileAlreadyExistsException _ -> EXISTS;
            case IOException _ -> OTHER;
            default -> MISTAKE;
        };
        byte[] reason = reason(failure).getBytes(UTF_8);
        ByteBuffer.wrap(encoded).put(kind).put(reason, 0, Math.min(reason.length, ENCODED_BYTES - 1));
    }

    public static RmaException decode(int rank, String method, Path path, byte[] encoded) {
        String reason = new String(encoded, 1, ENCODED_BYTES - 1, UTF_8).trim();
        IOException cause = switch (encoded[0]) {
            case MISTAKE -> null;
            case MISSING -> new NoSuchFileException(path.toString());
            case DENIED -> new AccessDeniedException(path.toString());
            case EXISTS -> new FileAlreadyExistsException(path.toString());
            default -> new IOException(reason);
        };
        return new RmaException(message(rank, method, path, reason), cause);
    }

    private static String message(int rank, String method, Path path, String reason) {
        return "rank " + rank + ": " + method + " failed on " + path + ": " + reason;
    }

    /** The JDK leaves the commonest reasons to the exception's class, and puts only the path in its message. */
    private static String reason(Exception failure) {
        return switch (failure) {
            case FileSystemException e when e.getReason() != null -> e.getReason();
            case NoSuchFileException _ -> "No such file or directory";
            case AccessDeniedException _ -> "Permission denied";
            case FileAlreadyExistsException _ -> "File already exists";
            case IOException e when e.getMessage() != null -> e.getMessage();
            default -> failure.toString();
        };
    }
}
