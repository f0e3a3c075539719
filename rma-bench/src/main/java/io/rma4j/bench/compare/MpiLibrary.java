package io.rma4j.bench.compare;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An installed MPICH or Open MPI: how to compile for it, and the flags that make it fastest on each path.
 *
 * @param launcher its {@code mpiexec}, beside which lies its {@code mpicc} with the same suffix
 */
record MpiLibrary(Path launcher, boolean isMpich, String version) {
    private static final Duration TOOL_LIMIT = Duration.ofMinutes(2);
    private static final List<String> LAUNCHERS = List.of("mpiexec.mpich", "mpiexec.openmpi", "mpiexec");
    private static final Pattern VERSION = Pattern.compile("(?s)(HYDRA|Open MPI|OpenRTE).*?(\\d+(\\.\\d+)+)");

    /** Returns the libraries on the {@code PATH}, and in the folders below {@code RMA_PEERS}. */
    static List<MpiLibrary> find(Commands commands) throws IOException, InterruptedException {
        List<Path> folders = new ArrayList<>();
        Path peers = Path.of(
                System.getenv().getOrDefault("RMA_PEERS", System.getProperty("user.home") + "/.cache/rma4j-peers"));
        if (Files.isDirectory(peers)) {
            try (Stream<Path> prefixes = Files.list(peers)) {
                prefixes.sorted().forEach(prefix -> folders.add(prefix.resolve("bin")));
            }
        }
        for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)) {
            folders.add(Path.of(folder));
        }
        Map<Path, MpiLibrary> found = new LinkedHashMap<>();
        for (Path folder : folders) {
            for (Path launcher : launchersIn(folder)) {
                if (!found.containsKey(launcher.toRealPath())) {
                    for (MpiLibrary library : identify(launcher, commands)) {
                        found.put(launcher.toRealPath(), library);
                    }
                }
            }
        }
        return List.copyOf(found.values());
    }

    /** Takes an {@code mpiexec}, its folder, or the prefix at which a library is installed. */
    static MpiLibrary at(Path place, Commands commands) throws IOException, InterruptedException {
        List<Path> launchers = new ArrayList<>(Files.isRegularFile(place) ? List.of(place) : launchersIn(place));
        launchers.addAll(launchersIn(place.resolve("bin")));
        List<MpiLibrary> found = launchers.isEmpty() ? List.of() : identify(launchers.getFirst(), commands);
        if (found.isEmpty()) {
            throw new IllegalArgumentException("found no mpiexec of MPICH or Open MPI at " + place);
        }
        return found.getFirst();
    }

    private static List<Path> launchersIn(Path folder) {
        return LAUNCHERS.stream()
                .map(folder::resolve)
                .filter(Files::isExecutable)
                .toList();
    }

    /** Returns the launcher's library, or nothing if it is of another kind. */
    private static List<MpiLibrary> identify(Path launcher, Commands commands)
            throws IOException, InterruptedException {
        Path absolute = launcher.toAbsolutePath();
        Matcher version = VERSION.matcher(commands.run(List.of(absolute.toString(), "--version"), Map.of(), TOOL_LIMIT)
                .output());
        return version.find()
                ? List.of(new MpiLibrary(absolute, version.group(1).equals("HYDRA"), version.group(2)))
                : List.of();
    }

    String name() {
        return (isMpich ? "MPICH " : "Open MPI ") + version;
    }

    /** Returns the folder of its shared libraries. */
    Path libraries() {
        return launcher.resolveSibling("../lib").normalize();
    }

    /** Compiles one of this package's C sources to a file. */
    void compile(String source, Path program, Commands commands) throws IOException, InterruptedException {
        Path copy = commands.scratch().resolve(source);
        try (InputStream text = Objects.requireNonNull(MpiLibrary.class.getResourceAsStream(source))) {
            Files.copy(text, copy, StandardCopyOption.REPLACE_EXISTING);
        }
        Path wrapper =
                launcher.resolveSibling(launcher.getFileName().toString().replaceFirst("mpi(exec|run)", "mpicc"));
        // A wrapper otherwise calls the compiler that built the library, which a binary package does not bring.
        String compiler = System.getenv().getOrDefault("CC", "cc");
        String search = "-Wl,-rpath," + libraries();
        Commands.Outcome outcome = commands.run(
                List.of(wrapper.toString(), "-O2", copy.toString(), "-o", program.toString(), search, "-lm"),
                Map.of("MPICH_CC", compiler, "OMPI_CC", compiler),
                TOOL_LIMIT);
        if (!outcome.succeeded()) {
            throw new IOException(wrapper + " cannot compile " + source + ": " + outcome.tail());
        }
    }

    /** Returns the start of a command that runs two ranks on this host, and leaves their cores to the system. */
    List<String> unbound() {
        return command(isMpich ? "" : "--bind-to none");
    }

    /** Returns the start of a command for each way in which this library can take a suite's path, by its name. */
    Map<String, List<String>> contenders(Suite suite) {
        Map<String, List<String>> ways = new LinkedHashMap<>();
        boolean tcp = suite.transport.equals("tcp");
        if (isMpich) {
            String network = "-bind-to core -genv MPIR_CVAR_NOLOCAL 1 -genv ";
            if (suite.transport.equals("shm")) {
                ways.put(name(), command("-bind-to core"));
            } else {
                ways.put(name() + " UCX", command(network + "UCX_TLS tcp,self"));
            }
            if (tcp) {
                ways.put(name() + " OFI", command(network + "MPIR_CVAR_CH4_NETMOD ofi -genv FI_PROVIDER tcp"));
            }
        } else if (suite != Suite.UCX) {
            boolean before5 = isBefore5();
            String transport = tcp ? "tcp" : before5 ? "vader" : "sm";
            String oneSided = tcp || suite == Suite.EXPOSE ? (before5 ? " --mca osc pt2pt" : "") : " --mca osc sm";
            if (before5 || !tcp) {
                ways.put(name(), command("--mca pml ob1 --mca btl self," + transport + oneSided));
            }
        }
        return ways;
    }

    /** Open MPI 5 renamed the shared-memory transport, and dropped one-sided operations over messages. */
    private boolean isBefore5() {
        return version.matches("[1-4]\\..*");
    }

    private List<String> command(String flags) {
        String interfaces = isBefore5() ? " --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo" : "";
        String loopback = isMpich ? "-hosts 127.0.0.1" : "--allow-run-as-root" + interfaces;
        List<String> command = new ArrayList<>(List.of(launcher.toString(), "-n", "2"));
        command.addAll(List.of((loopback + " " + flags).strip().split(" ", -1)));
        return command;
    }
}
