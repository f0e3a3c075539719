/** Communicators, windows and their values: the API that a rank programs against. It uses only datatypes. */
@NullMarked
package io.rma4j;

import org.jspecify.annotations.NullMarked;
