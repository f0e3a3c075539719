/**
 * Compares rma4j with native MPI libraries. Each Java program here has a twin in C among this package's resources, and
 * uses only the library's public API.
 */
@NullMarked
package io.rma4j.bench.compare;

import org.jspecify.annotations.NullMarked;
