/** Fences, locks, and post and start. It knows routes only by their seam, and asks target what has been handled. */
@NullMarked
package io.rma4j.internal.window.epoch;

import org.jspecify.annotations.NullMarked;
