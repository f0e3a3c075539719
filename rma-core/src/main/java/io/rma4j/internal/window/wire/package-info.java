/** The layouts that ranks agree on: of records, and of the header in shared memory. Of windows it uses only route. */
@NullMarked
package io.rma4j.internal.window.wire;

import org.jspecify.annotations.NullMarked;
