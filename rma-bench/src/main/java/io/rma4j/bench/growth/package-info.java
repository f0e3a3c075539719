/** Measures how costs grow with ranks, operations and sizes, across processes. It uses only the library's API. */
@NullMarked
package io.rma4j.bench.growth;

import org.jspecify.annotations.NullMarked;
