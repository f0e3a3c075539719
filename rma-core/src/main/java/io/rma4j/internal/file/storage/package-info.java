/** Moves the data of one rank between memory and the file system. It uses {@code request}, and sends nothing. */
@NullMarked
package io.rma4j.internal.file.storage;

import org.jspecify.annotations.NullMarked;
