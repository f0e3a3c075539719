package io.rma4j.internal.file.request;

import java.util.List;

/**
 * What one aggregator moves at a time.
 *
 * @param file the pieces of the file, which lie packed in this order in the collective buffer
 * @param buffers for each client, where its bytes lie in that buffer
 */
public record Round(Pieces file, List<Pieces> buffers) {
    public boolean isEmpty() {
        return file.bytes() == 0;
    }
}
