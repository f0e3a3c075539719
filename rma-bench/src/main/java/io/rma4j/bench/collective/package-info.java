/** Compares the array and {@code Async} forms of the collectives with the plain ones. */
@NullMarked
package io.rma4j.bench.collective;

import org.jspecify.annotations.NullMarked;
