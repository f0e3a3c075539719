/**
 * Workloads: an application's communication without its data. A {@link io.rma4j.workload.Skeleton} is ordinary blocking
 * code for one rank; a consumer pulls its operations, counts them, or replays them on a communicator. Uses only the
 * root package.
 */
@NullMarked
package io.rma4j.workload;

import org.jspecify.annotations.NullMarked;
