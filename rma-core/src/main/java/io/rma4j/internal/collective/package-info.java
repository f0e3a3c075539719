/** Barrier, broadcast, reductions and the rest, as schedules of exchanges. It may use the engine and the layers below. */
@NullMarked
package io.rma4j.internal.collective;

import org.jspecify.annotations.NullMarked;
