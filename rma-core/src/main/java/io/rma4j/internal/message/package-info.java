/** Tagged send and receive. It may use the engine and the layers below. */
@NullMarked
package io.rma4j.internal.message;

import org.jspecify.annotations.NullMarked;
