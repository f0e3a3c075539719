/** Studies that run in the simulator. They use only the public API. */
@NullMarked
package io.rma4j.bench.sim;

import org.jspecify.annotations.NullMarked;
