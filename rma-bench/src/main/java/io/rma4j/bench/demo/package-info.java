/** The demo: heat spreading over a plate that ranks share. It uses only the library's API. */
@NullMarked
package io.rma4j.bench.demo;

import org.jspecify.annotations.NullMarked;
