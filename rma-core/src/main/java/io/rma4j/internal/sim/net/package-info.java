/** The simulated network: what a frame costs, who shares a wire, and the delays that a seed adds. It may use topology. */
@NullMarked
package io.rma4j.internal.sim.net;

import org.jspecify.annotations.NullMarked;
