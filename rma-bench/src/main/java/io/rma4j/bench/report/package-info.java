/** Benchmark figures, as CSV and as plots. It uses nothing else of ours. */
@NullMarked
package io.rma4j.bench.report;

import org.jspecify.annotations.NullMarked;
