package io.rma4j.bench.compatibility;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.output.OutputFilter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Has japicmp list the changes to exported packages that would break a user's source or class files. */
final class ApiBreaks {
    /** Only the library implements these, so they may gain methods. Users may implement any other interface. */
    private static final Set<String> MAY_GAIN_METHODS = Set.of(
            "io.rma4j.Communicator",
            "io.rma4j.Window",
            "io.rma4j.DynamicWindow",
            "io.rma4j.Request",
            "io.rma4j.datatype.Datatype");

    private static final Set<JApiCompatibilityChangeType> GAINS = Set.of(
            JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE,
            JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_TO_CLASS,
            JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE);

    private ApiBreaks() {}

    /** Compares two builds, each a jar or a folder of classes. */
    static List<String> between(Path released, Path current) throws IOException {
        var options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setNoAnnotations(true);
        List<String> breaks = new ArrayList<>();
        List<JApiClass> types = new JarArchiveComparator(options).compare(exported(released), exported(current));
        // The comparison also lists members that users cannot reach, which this filter removes.
        Options visible = Options.newDefault();
        visible.setAccessModifier(AccessModifier.PROTECTED);
        new OutputFilter(visible).filter(types);
        for (JApiClass type : types) {
            if (type.getChangeStatus() != JApiChangeStatus.NEW) {
                collect(type, "", type, breaks);
                collect(type, " superclass", type.getSuperclass(), breaks);
                type.getInterfaces().forEach(it -> collect(type, " as " + it.getFullyQualifiedName(), it, breaks));
                type.getConstructors().forEach(it -> collect(type, " constructor", it, breaks));
                type.getMethods().forEach(it -> collect(type, "." + it.getName(), it, breaks));
                type.getFields().forEach(it -> collect(type, "." + it.getName(), it, breaks));
            }
        }
        return breaks;
    }

    private static void collect(JApiClass type, String member, JApiCompatibility changes, List<String> breaks) {
        String name = type.getFullyQualifiedName();
        for (var change : changes.getCompatibilityChanges()) {
            boolean allowed = (change.isBinaryCompatible() && change.isSourceCompatible())
                    || (MAY_GAIN_METHODS.contains(name) && GAINS.contains(change.getType()));
            if (!allowed) {
                breaks.add(name + member + ": " + change.getType());
            }
        }
    }

    private static JApiCmpArchive exported(Path build) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (FileSystem jar = Files.isDirectory(build) ? null : FileSystems.newFileSystem(build);
                var zip = new ZipOutputStream(bytes)) {
            Path root = jar == null ? build : jar.getPath("/");
            try (Stream<Path> files = Files.walk(root.resolve("io/rma4j"))) {
                for (Path file : files.toList()) {
                    String name = root.relativize(file).toString();
                    if (name.endsWith(".class") && !name.matches("io/rma4j/(internal|bench)/.*")) {
                        zip.putNextEntry(new ZipEntry(name));
                        Files.copy(file, zip);
                    }
                }
            }
        }
        return new JApiCmpArchive(bytes.toByteArray(), "0", build.toString());
    }
}
