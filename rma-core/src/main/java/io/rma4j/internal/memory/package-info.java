/** Buffers, reduction kernels and atomic regions. It uses only datatypes and the API's values. */
@NullMarked
package io.rma4j.internal.memory;

import org.jspecify.annotations.NullMarked;
