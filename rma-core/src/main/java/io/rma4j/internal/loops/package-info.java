/** The innermost loops over bulk data, which stand once for each element. It uses only the elements and operations. */
@NullMarked
package io.rma4j.internal.loops;

import org.jspecify.annotations.NullMarked;
