package io.rma4j.internal.launch;

import java.util.ArrayList;
import java.util.List;

/** Where a rank's compiler should inline our methods. Nothing depends on it but speed, and a stale name is ignored. */
final class CompilerHints {
    /**
     * Otherwise the way to the transport is compiled anew into each caller, and again after each branch that is first
     * taken, on the cores that the ranks need.
     */
    static final List<String> SEPARATE = List.of(
            "internal.engine.Engine::poll",
            "internal.engine.Engine::await",
            "internal.engine.Peer::pump",
            "internal.engine.Peer::write",
            "internal.engine.Peer::writePiece",
            "internal.engine.Waits::*",
            "internal.engine.Dispatcher::on*",
            "internal.memory.Kernels::*",
            "internal.collective.Mailbox::exchange",
            "internal.collective.Mailbox::land",
            "internal.collective.Tally::sum",
            "transport.netty.Link::serve",
            "transport.netty.FrameWriter::flush",
            "transport.netty.IoLoop::select",
            "transport.netty.TcpTransport::offer",
            "transport.shm.ShmTransport::offer",
            "transport.shm.RingReader::read",
            "internal.window.Backlog::apply*");

    /** Otherwise one that happened to be compiled before its caller stays a call, and its element is no constant. */
    static final List<String> INLINED = List.of(
            "internal.window.EngineWindow::*Bits",
            "internal.window.EngineWindow::flush",
            "internal.window.EngineWindow::*lock",
            "internal.window.WindowForms::*Long",
            "internal.window.WindowForms::*Double",
            "internal.window.WindowForms::*Int",
            "internal.window.WindowForms::*Float",
            "internal.window.DirectRoute::accumulate",
            "internal.window.DirectRoute::getAndAccumulate",
            "internal.window.DirectRoute::compareAndExchange",
            "internal.window.Locks::*lock");

    private CompilerHints() {}

    static List<String> flags() {
        List<String> flags = new ArrayList<>(List.of("-XX:CompileCommand=quiet"));
        SEPARATE.forEach(methods -> flags.add("-XX:CompileCommand=dontinline,io.rma4j." + methods));
        INLINED.forEach(methods -> flags.add("-XX:CompileCommand=inline,io.rma4j." + methods));
        return flags;
    }
}
