/**
 * Carries frames as UCX's active messages, and large transfers by RDMA. It may use the transport seam, and calls UCX
 * through {@code java.lang.foreign}.
 */
@NullMarked
package io.rma4j.transport.ucx;

import org.jspecify.annotations.NullMarked;
