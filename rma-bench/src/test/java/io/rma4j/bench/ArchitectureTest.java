package io.rma4j.bench;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.rma4j.internal.window.route.Route;
import io.rma4j.internal.window.route.Synchroniser;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeModel;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules that keep the library layered and embeddable. */
class ArchitectureTest {
    /** A package may use the layers after its own, and no other package of its own layer. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("job"),
            List.of("internal.launch"),
            List.of("sim", "workload", "file"),
            List.of("internal.runtime"),
            List.of("internal.window", "internal.platform"),
            List.of("internal.window.epoch"),
            List.of("internal.window.direct", "internal.window.origin", "internal.window.target"),
            List.of("internal.window.wire"),
            List.of("internal.window.route"),
            List.of("internal.mailbox"),
            List.of("internal.collective"),
            List.of("internal.deadlock", "internal.message"),
            List.of("internal.engine"),
            List.of("internal.observer"),
            List.of("internal.memory", "internal.topology", "internal.trace"),
            List.of("internal.local", "internal.bootstrap", "internal.loops"),
            List.of("internal.config"),
            List.of("transport", "bootstrap"),
            List.of(""),
            List.of("datatype"),
            List.of("internal.type"));

    private static final int MOST_CLASSES = 22;

    private static final String[] PLUG_INS = {
        "io.rma4j.transport.shm..", "io.rma4j.transport.netty..", "io.rma4j.transport.ucx.."
    };

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("io/rma4j/bench/") && !location.contains("-tests.jar"))
            .withImportOption(location -> !location.contains("/shaded/"))
            .importPackages("io.rma4j");

    private static final JavaClasses CORE = LIBRARY.that(DescribedPredicate.not(resideInAnyPackage(PLUG_INS)));

    @Test
    void importsPointDownTheLayers() {
        var upward = new TreeSet<String>();
        for (JavaClass origin : CORE) {
            for (var dependency : origin.getDirectDependenciesFromSelf()) {
                JavaClass target = dependency.getTargetClass().getBaseComponentType();
                if (target.getName().startsWith("io.rma4j.")
                        && !part(origin).equals(part(target))
                        && layer(origin) >= layer(target)) {
                    upward.add(origin.getName() + " uses " + target.getName());
                }
            }
        }
        assertThat(upward).isEmpty();
    }

    /** Some public packages are one part with the internal package that implements them. */
    private static String part(JavaClass type) {
        String name = type.getPackageName().replaceFirst("^io\\.rma4j\\.?", "");
        return name.replaceFirst("^internal\\.(sim|workload|file).*", "$1");
    }

    private static int layer(JavaClass type) {
        for (int i = 0; i < LAYERS.size(); i++) {
            if (LAYERS.get(i).contains(part(type))) {
                return i;
            }
        }
        throw new AssertionError("give " + type.getPackageName() + " a layer");
    }

    @Test
    void shapesDoNotKnowTheDatatypeInterfaceThatIsBuiltOnThem() {
        noClasses()
                .that()
                .resideInAPackage("io.rma4j.internal.type")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.rma4j.datatype")
                .check(LIBRARY);
    }

    @Test
    void epochsKnowRoutesOnlyByTheirSeam() {
        noClasses()
                .that()
                .resideInAPackage("..window.epoch")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..window.direct", "..window.origin")
                .check(CORE);
    }

    /** ArchUnit does not see casts, so this reads the class files. */
    @Test
    void noCodeTestsOrCastsTheClassOfARouteOrSynchroniser() throws IOException {
        var hidden = new TreeSet<String>();
        for (Class<?> seam : List.of(Route.class, Synchroniser.class)) {
            CORE.get(seam)
                    .getAllSubclasses()
                    .forEach(type -> hidden.add(type.getName().replace('.', '/')));
        }
        assertThat(hidden).hasSizeGreaterThanOrEqualTo(4);
        for (JavaClass type : CORE) {
            try (InputStream file =
                    type.getSource().orElseThrow().getUri().toURL().openStream()) {
                assertThat(ClassFile.of().parse(file.readAllBytes()).methods().stream()
                                .flatMap(method -> method.code().stream())
                                .flatMap(CodeModel::elementStream)
                                .flatMap(element -> element instanceof TypeCheckInstruction check
                                        ? Stream.of(check.type().asInternalName())
                                        : Stream.empty())
                                .filter(hidden::contains))
                        .as("tests and casts in %s", type.getName())
                        .isEmpty();
            }
        }
    }

    @Test
    void noTwoClassesShareASimpleName() {
        assertThat(topLevelClassesBy(JavaClass::getSimpleName).values())
                .filteredOn(same -> same.size() > 1)
                .isEmpty();
    }

    @Test
    void noPackageHoldsMoreThanANewcomerCanSurvey() {
        assertThat(topLevelClassesBy(JavaClass::getPackageName).values())
                .filteredOn(all -> all.size() > MOST_CLASSES)
                .isEmpty();
    }

    private static Map<String, List<String>> topLevelClassesBy(Function<JavaClass, String> key) {
        return LIBRARY.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().endsWith("-info"))
                .collect(Collectors.groupingBy(key, Collectors.mapping(JavaClass::getName, Collectors.toList())));
    }

    @Test
    void theCoreNeedsOnlyTheJdkAndLogging() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "io.rma4j..", "java..", "javax..", "com.sun.source..", "jdk..", "org.slf4j", "org.jspecify..")
                .check(CORE);
    }

    @Test
    void aTransportKnowsNothingButItsSeam() {
        noClasses()
                .that()
                .resideInAnyPackage(PLUG_INS)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.rma4j.internal..", "io.rma4j.job", "io.rma4j.datatype")
                .check(LIBRARY);
    }

    @Test
    void thereIsNoStaticMutableState() {
        fields().that()
                .areStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .and()
                // Rewritten code can reach a run only through a static field. No job loads this without -javaagent.
                .doNotHaveFullName("io.rma4j.internal.sim.agent.AccessHooks.listeners")
                .should()
                .beFinal()
                .andShould()
                .notHaveRawType(DescribedPredicate.describe("a type made to be changed", ArchitectureTest::isMutable))
                .check(LIBRARY);
    }

    private static boolean isMutable(JavaClass type) {
        boolean concreteCollection =
                !type.isInterface() && (type.isAssignableTo(Collection.class) || type.isAssignableTo(Map.class));
        return concreteCollection
                || (type.getPackageName().startsWith("java.util.concurrent")
                        && !type.getName().endsWith("FieldUpdater"))
                || type.isAssignableTo(ThreadLocal.class);
    }

    @Test
    void noLoggerIsFetchedBeforeThereIsSomethingToSay() {
        // With no binding on the class path, the first fetch prints a warning.
        noFields().should().haveRawType("org.slf4j.Logger").check(LIBRARY);
    }

    @Test
    void thereIsNoJavaSerialization() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ObjectInputStream.class, ObjectOutputStream.class, Serializable.class)
                .check(LIBRARY);
    }
}
