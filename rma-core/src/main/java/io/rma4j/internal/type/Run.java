package io.rma4j.internal.type;

/** Adjacent elements of one kind. Only the root of an empty type has none. */
final class Run extends TypeNode {
    final Element element;

    Run(Element element, long bytes) {
        super(Summary.ofRun(element, bytes));
        this.element = element;
    }

    @Override
    long bytesBelow(long offset) {
        return Math.clamp(offset, 0, size);
    }
}
