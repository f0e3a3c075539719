/** Makes windows, checks the arguments of their calls, and joins the packages below this one into a window. */
@NullMarked
package io.rma4j.internal.window;

import org.jspecify.annotations.NullMarked;
