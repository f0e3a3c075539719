package io.rma4j.internal.type;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The numeric types that windows and reductions work on. */
@SuppressWarnings("ImmutableEnumChecker") // Layouts are immutable.
public enum Element {
    BYTE(0, ValueLayout.JAVA_BYTE, ValueLayout.JAVA_BYTE),
    SHORT(1, ValueLayout.JAVA_SHORT, ValueLayout.JAVA_SHORT_UNALIGNED),
    CHAR(2, ValueLayout.JAVA_CHAR, ValueLayout.JAVA_CHAR_UNALIGNED),
    INT(3, ValueLayout.JAVA_INT, ValueLayout.JAVA_INT_UNALIGNED),
    LONG(4, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG_UNALIGNED),
    FLOAT(5, ValueLayout.JAVA_FLOAT, ValueLayout.JAVA_FLOAT_UNALIGNED),
    DOUBLE(6, ValueLayout.JAVA_DOUBLE, ValueLayout.JAVA_DOUBLE_UNALIGNED);

    private static final Element[] BY_CODE = values();
    public static final int COUNT = BY_CODE.length;

    private final int code;
    private final int shift;
    private final ValueLayout layout;
    private final ValueLayout unaligned;
    private final Class<?> arrayClass;

    Element(int code, ValueLayout layout, ValueLayout unaligned) {
        this.code = code;
        this.shift = Long.numberOfTrailingZeros(layout.byteSize());
        this.layout = layout;
        this.unaligned = unaligned;
        this.arrayClass = layout.carrier().arrayType();
    }

    /** Returns the element with the layout's carrier, or throws if it is not numeric and in native byte order. */
    public static Element of(ValueLayout layout) {
        int code = 0;
        while (BY_CODE[code].layout.carrier() != layout.carrier()) {
            if (++code == BY_CODE.length) {
                throw new IllegalArgumentException("an element must be numeric, but this one is a "
                        + layout.carrier().getSimpleName());
            }
        }
        Element element = BY_CODE[code];
        if (element != BYTE && !layout.order().equals(ByteOrder.nativeOrder())) {
            throw new IllegalArgumentException("an element must be in native byte order (" + ByteOrder.nativeOrder()
                    + "), but this one is " + layout.order());
        }
        return element;
    }

    /** Returns the element of an array of numbers, or null for anything else. */
    public static @Nullable Element ofArray(@Nullable Object array) {
        for (Element element : BY_CODE) {
            if (element.isArray(array)) {
                return element;
            }
        }
        return null;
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
        return layout;
    }

    public ValueLayout unaligned() {
        return unaligned;
    }

    public boolean isArray(@Nullable Object array) {
        return array != null && array.getClass() == arrayClass;
    }

    /** Returns a segment over an array of this element. */
    public MemorySegment segmentOf(Object array) {
        return switch (this) {
            case BYTE -> MemorySegment.ofArray((byte[]) array);
            case SHORT -> MemorySegment.ofArray((short[]) array);
            case CHAR -> MemorySegment.ofArray((char[]) array);
            case INT -> MemorySegment.ofArray((int[]) array);
            case LONG -> MemorySegment.ofArray((long[]) array);
            case FLOAT -> MemorySegment.ofArray((float[]) array);
            case DOUBLE -> MemorySegment.ofArray((double[]) array);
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
