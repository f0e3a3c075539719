/** Runs a job in virtual time, to find races and deadlocks and to predict speed. It may use the runtime and below. */
@NullMarked
package io.rma4j.sim;

import org.jspecify.annotations.NullMarked;
