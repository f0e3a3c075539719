/** Carries frames between the ranks of one host, and maps their windows. It may use the transport seam and Agrona. */
@NullMarked
package io.rma4j.transport.shm;

import org.jspecify.annotations.NullMarked;
