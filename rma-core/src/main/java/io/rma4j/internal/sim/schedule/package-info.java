/** Virtual time, and the turn that lets one thread run at a time. It knows nothing of ranks or the network. */
@NullMarked
package io.rma4j.internal.sim.schedule;

import org.jspecify.annotations.NullMarked;
