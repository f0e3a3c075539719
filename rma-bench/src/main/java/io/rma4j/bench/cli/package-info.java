/** The commands behind the {@code rma} script. It may use the library's API and the rest of this module. */
@NullMarked
package io.rma4j.bench.cli;

import org.jspecify.annotations.NullMarked;
