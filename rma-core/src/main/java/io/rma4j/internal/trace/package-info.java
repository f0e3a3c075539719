/** What a rank reports about its own calls. It uses nothing else of the library. */
@NullMarked
package io.rma4j.internal.trace;

import org.jspecify.annotations.NullMarked;
