/** Computes which bytes of a file and of memory each rank moves in each round. It does no I/O and sends nothing. */
@NullMarked
package io.rma4j.internal.file.request;

import org.jspecify.annotations.NullMarked;
