/** The plug-in seam by which ranks find one another at start-up. */
@NullMarked
package io.rma4j.bootstrap;

import org.jspecify.annotations.NullMarked;
