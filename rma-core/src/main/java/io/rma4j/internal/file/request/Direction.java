package io.rma4j.internal.file.request;

/** Whether data comes from the file or goes to it. */
public enum Direction {
    READ,
    WRITE
}
