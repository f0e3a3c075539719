package io.rma4j.internal.file;

import java.util.List;

/**
 * What one aggregator moves at a time.
 *
 * @param file the pieces of the file, which lie packed in this order in the collective buffer
 * @param buffers for each client, where its bytes lie in that buffer
 */
record Round(Pieces file, List<Pieces> buffers) {
    boolean isEmpty() {
        return file.bytes() == 0;
    }
}
