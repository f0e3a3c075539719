/** Kernels that verify their results and print the usual rates. They use the library's API and the demo. */
@NullMarked
package io.rma4j.bench.kernels;

import org.jspecify.annotations.NullMarked;
