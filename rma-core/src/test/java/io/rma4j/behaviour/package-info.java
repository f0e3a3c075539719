/**
 * The promises of the public API, stated once and held on every way of running a job.
 *
 * <p>A {@link io.rma4j.behaviour.Case} is a method that takes a {@link io.rma4j.behaviour.Rig}. JUnit runs
 * it between threads on each transport; {@link io.rma4j.behaviour.Cases} hands the same methods to any other
 * {@link io.rma4j.behaviour.Runner}, such as real processes or the simulator.
 *
 * <p>The suite is in the test jar of rma-core, and the module of each transport runs it.
 */
package io.rma4j.behaviour;
