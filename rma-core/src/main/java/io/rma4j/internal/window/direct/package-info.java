/** Memory that is mapped in this process, and the route that loads and stores there. Of windows it uses wire and route. */
@NullMarked
package io.rma4j.internal.window.direct;

import org.jspecify.annotations.NullMarked;
