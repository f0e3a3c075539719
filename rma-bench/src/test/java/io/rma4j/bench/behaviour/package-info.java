/**
 * The promises of the public API, stated once and held on every way of running a job.
 *
 * <p>A {@link io.rma4j.bench.behaviour.Case} is a method that takes a {@link io.rma4j.bench.behaviour.Rig}. JUnit runs
 * it between threads on each transport; {@link io.rma4j.bench.behaviour.Cases} hands the same methods to any other
 * {@link io.rma4j.bench.behaviour.Runner}, such as real processes or the simulator.
 */
package io.rma4j.bench.behaviour;
