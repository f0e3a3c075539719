/** Opens a parallel file, and checks and routes its calls. It uses its subpackages and the public API. */
@NullMarked
package io.rma4j.internal.file;

import org.jspecify.annotations.NullMarked;
