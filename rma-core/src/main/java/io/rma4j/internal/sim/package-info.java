/** The simulated cluster: turns, time, the network, faults, and the decorators that a rank's body sees. It may use the runtime and below. */
@NullMarked
package io.rma4j.internal.sim;

import org.jspecify.annotations.NullMarked;
