/** Decides which accesses are ordered by synchronisation. It knows nothing of time or threads, and may use datatypes. */
@NullMarked
package io.rma4j.internal.sim.race;

import org.jspecify.annotations.NullMarked;
