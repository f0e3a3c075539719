/** The sweep, which times a grid of cases and flags those that cost far more than they should. It uses only the API. */
@NullMarked
package io.rma4j.bench.sweep;

import org.jspecify.annotations.NullMarked;
