/** Files that ranks read and write together, through datatype views. It uses the public API and {@code internal.file}. */
@NullMarked
package io.rma4j.file;

import org.jspecify.annotations.NullMarked;
