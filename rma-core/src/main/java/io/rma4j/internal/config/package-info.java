/** The table of settings, and where their values come from. It uses only the API. */
@NullMarked
package io.rma4j.internal.config;

import org.jspecify.annotations.NullMarked;
