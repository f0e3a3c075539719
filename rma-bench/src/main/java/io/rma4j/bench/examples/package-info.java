/** Small programs that check their own results. Each stands alone, and uses only the library's API. */
@NullMarked
package io.rma4j.bench.examples;

import org.jspecify.annotations.NullMarked;
