package io.rma4j.bench.sweep;

import io.rma4j.Op;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.Stream;

/** The element types. */
enum Numeric {
    LONG,
    DOUBLE,
    INT,
    FLOAT,
    SHORT,
    CHAR,
    BYTE;

    ValueLayout layout() {
        return switch (this) {
            case LONG -> ValueLayout.JAVA_LONG;
            case DOUBLE -> ValueLayout.JAVA_DOUBLE;
            case INT -> ValueLayout.JAVA_INT;
            case FLOAT -> ValueLayout.JAVA_FLOAT;
            case SHORT -> ValueLayout.JAVA_SHORT;
            case CHAR -> ValueLayout.JAVA_CHAR;
            case BYTE -> ValueLayout.JAVA_BYTE;
        };
    }

    int count(long bytes) {
        return (int) (bytes / layout().byteSize());
    }

    MemorySegment newArray(long bytes) {
        return switch (this) {
            case LONG -> MemorySegment.ofArray(new long[count(bytes)]);
            case DOUBLE -> MemorySegment.ofArray(new double[count(bytes)]);
            case INT -> MemorySegment.ofArray(new int[count(bytes)]);
            case FLOAT -> MemorySegment.ofArray(new float[count(bytes)]);
            case SHORT -> MemorySegment.ofArray(new short[count(bytes)]);
            case CHAR -> MemorySegment.ofArray(new char[count(bytes)]);
            case BYTE -> MemorySegment.ofArray(new byte[count(bytes)]);
        };
    }

    /** Returns the operations that an accumulate accepts for this element. */
    List<Op> operations() {
        boolean real = this == DOUBLE || this == FLOAT;
        return Stream.of(Op.values())
                .filter(op -> !real || !List.of(Op.AND, Op.OR, Op.XOR).contains(op))
                .toList();
    }

    @Override
    public String toString() {
        return layout().carrier().getName();
    }
}
