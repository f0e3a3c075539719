/** One-sided communication: windows, epochs, messages, collectives, parallel files and a simulator. */
module io.rma4j {
    requires static transitive org.jspecify;
    requires static java.instrument;
    requires static jdk.compiler;
    requires java.compiler;
    requires jdk.jfr;
    requires jdk.unsupported;
    requires org.slf4j;

    exports io.rma4j;
    exports io.rma4j.bootstrap;
    exports io.rma4j.datatype;
    exports io.rma4j.file;
    exports io.rma4j.job;
    exports io.rma4j.sim;
    exports io.rma4j.transport;
    exports io.rma4j.workload;
    exports io.rma4j.internal.sim.agent to
            java.instrument;

    uses io.rma4j.bootstrap.BootstrapProvider;
    uses io.rma4j.transport.TransportProvider;
}
