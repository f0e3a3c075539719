/** Measurements of parallel files. It uses only the library's API. */
@NullMarked
package io.rma4j.bench.file;

import org.jspecify.annotations.NullMarked;
