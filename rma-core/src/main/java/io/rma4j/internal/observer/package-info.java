/** The one seam through which the simulator watches a rank's calls. It may use buffers and datatypes. */
@NullMarked
package io.rma4j.internal.observer;

import org.jspecify.annotations.NullMarked;
