/** The LAMMPS and Nekbone skeletons of the Scalable Workload Models, and their JSON files. Uses the public API alone. */
@NullMarked
package io.rma4j.bench.workload;

import org.jspecify.annotations.NullMarked;
