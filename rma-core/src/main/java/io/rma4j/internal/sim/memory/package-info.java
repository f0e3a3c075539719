/** Finds a program's own loads and stores on window memory and borrowed buffers. It may use the race checker. */
@NullMarked
package io.rma4j.internal.sim.memory;

import org.jspecify.annotations.NullMarked;
