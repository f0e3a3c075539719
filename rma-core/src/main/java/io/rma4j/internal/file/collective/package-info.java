/** Two-phase I/O: moves data between ranks over public windows. It uses {@code request} and {@code storage}. */
@NullMarked
package io.rma4j.internal.file.collective;

import org.jspecify.annotations.NullMarked;
