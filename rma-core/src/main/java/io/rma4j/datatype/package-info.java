/** Descriptions of scattered data, for windows and files. It uses only their compact form in {@code internal.type}. */
@NullMarked
package io.rma4j.datatype;

import org.jspecify.annotations.NullMarked;
