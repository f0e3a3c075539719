/** JMH benchmarks of two ranks, and their runner. They use the library's API and the report package. */
@NullMarked
package io.rma4j.bench.jmh;

import org.jspecify.annotations.NullMarked;
