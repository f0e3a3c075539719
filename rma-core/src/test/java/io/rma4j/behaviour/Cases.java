package io.rma4j.behaviour;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** The catalogue of cases, for runners other than JUnit's own. */
public final class Cases {
    private Cases() {}

    /** One {@link Case} method. */
    public record Entry(Method method) {
        public String name() {
            return method.getDeclaringClass().getSimpleName() + "." + method.getName();
        }

        public boolean needs(Need need) {
            return List.of(method.getAnnotation(Case.class).needs()).contains(need);
        }

        /** Returns a rig for each kind of memory and number of ranks that the case asks for. */
        public List<Rig> rigs(Runner runner) {
            Case wanted = method.getAnnotation(Case.class);
            var rigs = new ArrayList<Rig>();
            for (Memory memory : wanted.windows() ? List.of(Memory.values()) : List.of(Memory.ALLOCATE)) {
                for (int ranks : wanted.ranks()) {
                    rigs.add(new Rig(runner, memory, ranks, Map.of()));
                }
            }
            return rigs;
        }

        /** Runs the case, and throws what it throws. */
        public void run(Rig rig) throws Exception {
            try {
                method.invoke(
                        method.getDeclaringClass().getDeclaredConstructor().newInstance(), rig);
            } catch (InvocationTargetException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw (Exception) e.getCause();
            }
        }

        @Override
        public String toString() {
            return name();
        }
    }

    /** Returns every case but the large ones, in the same order in every JVM. {@code -Drma4j.cases=Lock} keeps those whose names hold that text. */
    public static List<Entry> all() {
        return ReflectionSupport.streamAllClassesInPackage(Cases.class.getPackageName(), _ -> true, _ -> true)
                .flatMap(type ->
                        AnnotationSupport.findAnnotatedMethods(type, Case.class, HierarchyTraversalMode.TOP_DOWN)
                                .stream())
                .filter(method -> !method.isAnnotationPresent(Tag.class))
                .map(Entry::new)
                .filter(entry -> entry.name().contains(System.getProperty("rma4j.cases", "")))
                .sorted(Comparator.comparing(Entry::name))
                .toList();
    }
}
