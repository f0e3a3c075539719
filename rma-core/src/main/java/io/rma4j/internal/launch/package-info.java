/** Starts ranks as processes of this host, and sees them to their end. It uses the PMI server and the settings. */
@NullMarked
package io.rma4j.internal.launch;

import org.jspecify.annotations.NullMarked;
