/** Barrier, broadcast, reductions and the rest, as lists of steps that one executor runs. It may use the engine and the layers below. */
@NullMarked
package io.rma4j.internal.collective;

import org.jspecify.annotations.NullMarked;
