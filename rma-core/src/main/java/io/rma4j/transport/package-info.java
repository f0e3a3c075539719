/** The plug-in seam that carries frames between ranks. A transport knows nothing of windows. */
@NullMarked
package io.rma4j.transport;

import org.jspecify.annotations.NullMarked;
