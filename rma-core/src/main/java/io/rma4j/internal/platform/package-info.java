/** Real time and threads: how callers wait, and the background thread. It may use the engine. */
@NullMarked
package io.rma4j.internal.platform;

import org.jspecify.annotations.NullMarked;
