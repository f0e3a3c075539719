/** The compact form of datatypes, and the cursor that walks it. It uses only the interface that it implements. */
@NullMarked
package io.rma4j.internal.type;

import org.jspecify.annotations.NullMarked;
