/** Windows, their epochs, and the handlers of their operations. It may use collectives and the layers below. */
@NullMarked
package io.rma4j.internal.window;

import org.jspecify.annotations.NullMarked;
