/** A rank's life cycle and its communicators: the only place that wires the parts below it together. */
@NullMarked
package io.rma4j.internal.runtime;

import org.jspecify.annotations.NullMarked;
