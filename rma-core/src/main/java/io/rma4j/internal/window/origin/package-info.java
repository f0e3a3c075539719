/** The route that sends operations as records, and takes their replies. Of windows it uses wire and route. */
@NullMarked
package io.rma4j.internal.window.origin;

import org.jspecify.annotations.NullMarked;
