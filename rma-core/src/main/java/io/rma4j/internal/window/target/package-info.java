/** The handlers that apply other ranks' records to this rank's memory. Of windows it uses wire and route. */
@NullMarked
package io.rma4j.internal.window.target;

import org.jspecify.annotations.NullMarked;
