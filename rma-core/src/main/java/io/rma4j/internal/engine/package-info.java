/** Peers, dispatch, progress, back-pressure and failure. It may use memory, settings and the transport seam. */
@NullMarked
package io.rma4j.internal.engine;

import org.jspecify.annotations.NullMarked;
