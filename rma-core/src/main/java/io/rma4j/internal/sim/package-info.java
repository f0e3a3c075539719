/** The simulated cluster: its ranks, their faults, and the observers of their calls. It may use the runtime and below. */
@NullMarked
package io.rma4j.internal.sim;

import org.jspecify.annotations.NullMarked;
