/** The built-in ways in which ranks find one another: PMI-1, PMI-2, PMIx and a root address. It uses the API, the bootstrap seam and the settings. */
@NullMarked
package io.rma4j.internal.bootstrap;

import org.jspecify.annotations.NullMarked;
