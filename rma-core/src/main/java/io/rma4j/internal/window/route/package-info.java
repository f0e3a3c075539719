/**
 * The two seams of a window: a route moves data to one rank, and a synchroniser carries locks, posts and completes to
 * it. It uses no other package of windows.
 */
@NullMarked
package io.rma4j.internal.window.route;

import org.jspecify.annotations.NullMarked;
