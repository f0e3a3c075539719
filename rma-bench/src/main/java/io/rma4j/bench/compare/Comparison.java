package io.rma4j.bench.compare;

import io.rma4j.bench.report.Measures;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs twin programs on rma4j and on native MPI libraries in turns, and prints our time over that of the fastest. Our
 * ranks run as a Maven user's do: from plain {@code java -cp}, with no flag, under a library's launcher.
 */
public final class Comparison implements AutoCloseable {
    private static final String OURS = "rma4j";
    private static final String ROW = "%-14s %12s %12s %-3s %6s  %s%n";

    /** Some native libraries need minutes for a program that takes the others a second. */
    private static final Duration NATIVE_PROGRAM_LIMIT = Duration.ofSeconds(15);

    private static final Duration LIMIT = Duration.ofMinutes(5);

    /** The starts of the names of jars that only the command line needs. */
    private static final List<String> TOOL_JARS = List.of("jmh", "jopt", "commons-math", "jackson", "picocli");

    private final Commands commands = new Commands();
    private final List<MpiLibrary> libraries = new ArrayList<>();
    private final int rounds;
    private final boolean quick;
    private final PrintWriter out;
    private final PrintWriter errors;

    /** With {@code quick}, everything is so short that it shows only that the programs run. */
    public Comparison(int rounds, boolean quick, PrintWriter out, PrintWriter errors) throws IOException {
        this.rounds = rounds;
        this.quick = quick;
        this.out = out;
        this.errors = errors;
    }

    /** Chooses the libraries at these places, or with none, all that can be found. */
    public void use(List<Path> places) throws IOException, InterruptedException {
        for (Path place : places) {
            libraries.add(MpiLibrary.at(place, commands));
        }
        if (places.isEmpty()) {
            libraries.addAll(MpiLibrary.find(commands));
        }
        if (libraries.isEmpty()) {
            throw new IllegalArgumentException("found neither MPICH nor Open MPI; install one with its headers and a C"
                    + " compiler, and put its mpiexec on the PATH or name it with --mpi");
        }
        libraries.forEach(library -> out.println(library.name() + ": " + library.launcher()));
    }

    /** Prints the table of some of a suite's cases, and returns whether each has a ratio. */
    public boolean run(Suite suite, List<String> cases) throws IOException, InterruptedException {
        Map<String, List<String>> contenders = nativeCommands(suite);
        if (contenders.isEmpty()) {
            errors.println("rma: none of these libraries can run the suite " + suite.label());
            return false;
        }
        contenders.put(OURS, ourCommand(suite));
        Map<String, Map<String, List<Double>>> samples = new HashMap<>();
        cases.forEach(name -> samples.put(name, new HashMap<>()));
        boolean whole = suite.twins == Suite.Twins.WHOLE;
        for (List<String> together : whole ? cases.stream().map(List::of).toList() : List.of(cases)) {
            List<String> running = new ArrayList<>(contenders.keySet());
            for (int round = 0; round < rounds; round++) {
                for (var contender : contenders.entrySet()) {
                    String who = contender.getKey();
                    if (running.contains(who)) {
                        Map<String, Double> times = measure(suite, who, contender.getValue(), together);
                        times.forEach((name, nanos) -> samples.computeIfAbsent(name, _ -> new HashMap<>())
                                .computeIfAbsent(who, _ -> new ArrayList<>())
                                .add(nanos));
                        if (times.isEmpty()) {
                            running.remove(who);
                        }
                    }
                }
            }
        }
        return print(suite, cases, samples);
    }

    @Override
    public void close() {
        commands.close();
    }

    private Map<String, List<String>> nativeCommands(Suite suite) throws InterruptedException {
        Map<String, List<String>> contenders = new LinkedHashMap<>();
        for (int i = 0; i < libraries.size(); i++) {
            Path program = commands.scratch().resolve(suite.twins + "-" + i);
            Map<String, List<String>> ways = libraries.get(i).contenders(suite);
            try {
                if (!ways.isEmpty() && !Files.exists(program)) {
                    libraries.get(i).compile(suite.twins.source, program, commands);
                }
                for (var way : ways.entrySet()) {
                    String name = contenders.containsKey(way.getKey()) ? way.getKey() + " #" + (i + 1) : way.getKey();
                    contenders.put(name, joined(way.getValue(), List.of(program.toString())));
                }
            } catch (IOException e) {
                errors.println("rma: " + libraries.get(i).name() + " is left out: " + e.getMessage());
            }
        }
        return contenders;
    }

    private List<String> ourCommand(Suite suite) {
        // MPICH's launcher is preferred, since Open MPI's makes our ranks load a native library.
        MpiLibrary host =
                libraries.stream().filter(MpiLibrary::isMpich).findFirst().orElse(libraries.getFirst());
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> new File(entry).getAbsoluteFile())
                .filter(entry -> TOOL_JARS.stream().noneMatch(entry.getName()::startsWith))
                .map(File::getPath)
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(host.unbound());
        command.addAll(List.of(System.getProperty("java.home") + "/bin/java", "-cp", classPath));
        if (suite == Suite.UCX || !host.isMpich()) {
            command.add("--enable-native-access=ALL-UNNAMED");
        }
        Path theirUcx = host.libraries().resolve("libucp.so.0");
        if (suite == Suite.UCX && Files.exists(theirUcx)) {
            command.add("-Drma.ucx.library=" + theirUcx);
        }
        return joined(command, List.of("-Drma.transport=" + suite.transport, suite.twins.java.getName()));
    }

    /** Runs one process, and returns the nanoseconds of each case whose data was right. */
    private Map<String, Double> measure(Suite suite, String who, List<String> command, List<String> cases)
            throws IOException, InterruptedException {
        boolean whole = suite.twins == Suite.Twins.WHOLE;
        Map<String, String> variables = new HashMap<>(Map.of("UCX_NET_DEVICES", "lo", "FI_TCP_IFACE", "lo"));
        if (suite == Suite.UCX) {
            variables.put("UCX_TLS", "tcp,self");
        }
        Commands.Outcome outcome = commands.run(
                joined(command, arguments(suite, cases)),
                variables,
                whole && !who.equals(OURS) ? NATIVE_PROGRAM_LIMIT : LIMIT);
        Map<String, Double> times = new HashMap<>();
        for (String line : outcome.output().lines().toList()) {
            String[] fields = line.split(",", -1);
            if (whole && outcome.succeeded() && line.equals("right")) {
                times.put(cases.getFirst(), (double) outcome.nanos());
            } else if (fields.length == 2 && cases.contains(fields[0]) && fields[1].matches("\\d+(\\.\\d+)?(E\\d+)?")) {
                times.put(fields[0], Double.parseDouble(fields[1]));
            }
        }
        List<String> missing =
                cases.stream().filter(name -> !times.containsKey(name)).toList();
        if (!missing.isEmpty() || !outcome.succeeded()) {
            errors.println("rma: " + who + " failed in " + suite.label() + " " + String.join(" ", missing) + ": "
                    + outcome.tail());
        }
        if (who.equals(OURS)) {
            return outcome.succeeded() ? times : Map.of();
        }
        // A flush that returns in well under a round trip has not waited for the target, so it counts as a round trip.
        double roundTrip = times.getOrDefault("get_8", 0.0);
        if (!suite.transport.equals("shm")) {
            times.computeIfPresent("put_8", (_, nanos) -> nanos < 0.6 * roundTrip ? roundTrip : nanos);
        }
        return times;
    }

    private List<String> arguments(Suite suite, List<String> cases) {
        return switch (suite.twins) {
            case WHOLE -> List.of(cases.getFirst(), Long.toString(suite.steps(cases.getFirst()) / (quick ? 200 : 1)));
            case WARM -> joined(List.of(suite == Suite.EXPOSE ? "expose" : "allocate", quick ? "1" : "60"), cases);
            case FILE -> List.of(commands.scratch().resolve("data").toString(), quick ? "1" : "64");
        };
    }

    private boolean print(Suite suite, List<String> cases, Map<String, Map<String, List<Double>>> samples) {
        boolean nanoseconds = suite.twins == Suite.Twins.WARM;
        out.println();
        out.printf(ROW, suite.label(), OURS, "native", "", "ratio", "fastest native");
        List<Double> ratios = new ArrayList<>();
        for (String name : cases) {
            Map<String, Double> medians = new HashMap<>();
            samples.getOrDefault(name, Map.of()).forEach((who, times) -> {
                // We must be right in every round. A native library counts for the rounds in which it was.
                if (!who.equals(OURS) || times.size() == rounds) {
                    double median = Measures.median(
                            times.stream().mapToDouble(time -> time).toArray());
                    medians.put(who, nanoseconds ? median : median / 1e6);
                }
            });
            Optional<Double> ours = Optional.ofNullable(medians.remove(OURS));
            var fastest = medians.entrySet().stream().min(Map.Entry.comparingByValue());
            Optional<Double> ratio = ours.flatMap(time -> fastest.map(peer -> time / peer.getValue()));
            ratio.ifPresent(ratios::add);
            out.printf(
                    ROW,
                    name,
                    figure("%,.1f", ours),
                    figure("%,.1f", fastest.map(Map.Entry::getValue)),
                    nanoseconds ? "ns" : "ms",
                    figure("%.2f", ratio),
                    fastest.map(Map.Entry::getKey).orElse("none"));
        }
        boolean complete = ratios.size() == cases.size();
        double mean = Math.exp(ratios.stream().mapToDouble(Math::log).sum() / ratios.size());
        out.printf(
                ROW,
                "geometric mean",
                "",
                "",
                "",
                figure("%.2f", Optional.of(mean).filter(_ -> complete)),
                "");
        out.flush();
        return complete;
    }

    private static String figure(String format, Optional<Double> value) {
        return value.map(number -> String.format(Locale.ROOT, format, number)).orElse("-");
    }

    private static List<String> joined(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
