/** Where ranks are: their groups, their hosts and the transport to each. It may use the transport seam. */
@NullMarked
package io.rma4j.internal.topology;

import org.jspecify.annotations.NullMarked;
