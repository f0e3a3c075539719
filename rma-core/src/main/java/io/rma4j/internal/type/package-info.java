/** The compact form of datatypes, and the cursor that walks it. It uses no other package of the library. */
@NullMarked
package io.rma4j.internal.type;

import org.jspecify.annotations.NullMarked;
