/** The compact form of datatypes, and the cursor that walks it. It uses nothing else of ours. */
@NullMarked
package io.rma4j.internal.type;

import org.jspecify.annotations.NullMarked;
