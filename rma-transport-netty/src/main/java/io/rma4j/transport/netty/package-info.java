/** Carries frames over TCP, polled by the caller. It may use the transport seam and Netty. */
@NullMarked
package io.rma4j.transport.netty;

import org.jspecify.annotations.NullMarked;
