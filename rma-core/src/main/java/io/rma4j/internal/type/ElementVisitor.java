package io.rma4j.internal.type;

/** Is shown where each element lies in a piece of a type's packed data, in no particular order. */
public interface ElementVisitor {
    /** Takes {@code count} runs of {@code bytes} each, which lie one stride apart from {@code at} on. */
    void runs(Element element, int at, int bytes, int stride, int count);
}
