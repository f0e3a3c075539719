/** The transport and the bootstrap between threads of one JVM. It uses only the two plug-in seams. */
@NullMarked
package io.rma4j.internal.local;

import org.jspecify.annotations.NullMarked;
