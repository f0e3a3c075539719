package io.rma4j.internal.type;

import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Locale;

/** The numeric types that windows and reductions work on. */
public enum Element {
    BYTE(0, 0),
    SHORT(1, 1),
    CHAR(2, 1),
    INT(3, 2),
    LONG(4, 3),
    FLOAT(5, 2),
    DOUBLE(6, 3);

    private static final Element[] BY_CODE = values();

    private final int code;
    private final int shift;

    Element(int code, int shift) {
        this.code = code;
        this.shift = shift;
    }

    /** Returns the element with the layout's carrier, or throws if it is not numeric and in native byte order. */
    public static Element of(ValueLayout layout) {
        Element element = switch (layout) {
            case ValueLayout.OfDouble _ -> DOUBLE;
            case ValueLayout.OfLong _ -> LONG;
            case ValueLayout.OfInt _ -> INT;
            case ValueLayout.OfFloat _ -> FLOAT;
            case ValueLayout.OfByte _ -> BYTE;
            case ValueLayout.OfShort _ -> SHORT;
            case ValueLayout.OfChar _ -> CHAR;
            default ->
                throw new IllegalArgumentException("an element must be numeric, but this one is a "
                        + layout.carrier().getSimpleName());
        };
        if (element != BYTE && !layout.order().equals(ByteOrder.nativeOrder())) {
            throw new IllegalArgumentException("an element must be in native byte order (" + ByteOrder.nativeOrder()
                    + "), but this one is " + layout.order());
        }
        return element;
    }

    /** Returns the element with this {@link #code}, which may come from a peer. */
    public static Element ofCode(int code) {
        if (code < 0 || code >= BY_CODE.length) {
            throw new IllegalArgumentException("no element has the code " + code);
        }
        return BY_CODE[code];
    }

    /** Returns the number, below 16, that stands for this element on the wire. */
    public int code() {
        return code;
    }

    /** Returns the base-two logarithm of {@link #bytes}. */
    public int shift() {
        return shift;
    }

    public int bytes() {
        return 1 << shift;
    }

    public ValueLayout layout() {
        return switch (this) {
            case BYTE -> ValueLayout.JAVA_BYTE;
            case SHORT -> ValueLayout.JAVA_SHORT;
            case CHAR -> ValueLayout.JAVA_CHAR;
            case INT -> ValueLayout.JAVA_INT;
            case LONG -> ValueLayout.JAVA_LONG;
            case FLOAT -> ValueLayout.JAVA_FLOAT;
            case DOUBLE -> ValueLayout.JAVA_DOUBLE;
        };
    }

    public boolean isInteger() {
        return this != FLOAT && this != DOUBLE;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
