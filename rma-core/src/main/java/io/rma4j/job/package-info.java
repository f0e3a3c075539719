/** Ways to start a job: as this process's part of one, as threads of this JVM, or as new processes. */
@NullMarked
package io.rma4j.job;

import org.jspecify.annotations.NullMarked;
