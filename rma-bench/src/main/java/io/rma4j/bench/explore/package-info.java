/** Tests the library itself with seeded random programs, whose results a sequential model predicts. It uses only the public API. */
@NullMarked
package io.rma4j.bench.explore;

import org.jspecify.annotations.NullMarked;
