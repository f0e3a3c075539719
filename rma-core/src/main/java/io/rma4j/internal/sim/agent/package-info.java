/** The Java agent that shows the simulator a program's loads and stores. Nothing here is loaded without -javaagent. */
@NullMarked
package io.rma4j.internal.sim.agent;

import org.jspecify.annotations.NullMarked;
