/** Finds ranks that wait for one another in different calls. It may use the engine and the layers below. */
@NullMarked
package io.rma4j.internal.deadlock;

import org.jspecify.annotations.NullMarked;
