package io.rma4j.internal.sim.agent;

import static io.rma4j.internal.sim.agent.AccessHooks.ATOMIC;
import static io.rma4j.internal.sim.agent.AccessHooks.INDEXED;
import static io.rma4j.internal.sim.agent.AccessHooks.STORE;
import static io.rma4j.internal.sim.agent.AccessHooks.UNTIL;

import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.util.List;

/** The methods of the JDK that load or store on their caller's behalf, and which of their arguments say where. */
final class MemoryMethods {
    /** Stands for an argument that a method does not have: a start of 0, a count of all that follows, or no unit. */
    static final int NONE = -1;

    /** Stands for a count of one. */
    static final int ONE = -2;

    private static final int LOAD = 0;
    private static final ClassDesc SEGMENT = ClassDesc.of("java.lang.foreign.MemorySegment");

    /** One access. The numbers are those of arguments, with the receiver as the first; see {@link AccessHooks#range}. */
    record Effect(int flags, int memory, int from, int count, int unit) {}

    private MemoryMethods() {}

    static List<Effect> effectsOf(InvokeInstruction call) {
        String owner = call.owner().asInternalName();
        String name = call.name().stringValue();
        List<ClassDesc> parameters = call.typeSymbol().parameterList();
        return switch (owner) {
            case "java/lang/foreign/MemorySegment" -> ofSegment(name, parameters);
            case "java/util/Arrays" -> startsWithPrimitives(parameters) ? ofArrays(name, parameters) : List.of();
            case "java/lang/System" -> name.equals("arraycopy") ? copy(0, 1, 2, 3, 4, NONE, NONE) : List.of();
            case "java/lang/invoke/VarHandle" ->
                parameters.isEmpty()
                                || !parameters.getFirst().equals(SEGMENT)
                                || name.equals("get")
                                || name.equals("set")
                        ? List.of()
                        : List.of(whole(ATOMIC, 1));
            default ->
                owner.length() == 2 && owner.startsWith("[") && name.equals("clone")
                        ? List.of(whole(LOAD, 0))
                        : List.of();
        };
    }

    private static List<Effect> ofSegment(String name, List<ClassDesc> parameters) {
        return switch (name + "/" + parameters.size()) {
            case "get/2" -> List.of(new Effect(LOAD, 0, 2, ONE, 1));
            case "set/3" -> List.of(new Effect(STORE, 0, 2, ONE, 1));
            case "getAtIndex/2" -> List.of(new Effect(INDEXED, 0, 2, ONE, 1));
            case "setAtIndex/3" -> List.of(new Effect(STORE | INDEXED, 0, 2, ONE, 1));
            // How long a string is depends on the memory, so only its first byte counts.
            case "getString/1", "getString/2" -> List.of(new Effect(LOAD, 0, 1, ONE, NONE));
            case "setString/2", "setString/3" -> List.of(new Effect(STORE, 0, 1, ONE, NONE));
            case "fill/1" -> List.of(whole(STORE, 0));
            case "toArray/1" -> List.of(whole(LOAD, 0));
            case "copyFrom/1" -> List.of(whole(LOAD, 1), new Effect(STORE, 0, NONE, ONE, 1));
            // Each is read as far as the other is long. The range that is too long for its segment is ignored.
            case "mismatch/1" -> List.of(new Effect(LOAD, 0, NONE, ONE, 1), new Effect(LOAD, 1, NONE, ONE, 0));
            case "mismatch/6" -> List.of(new Effect(UNTIL, 0, 1, 2, NONE), new Effect(UNTIL, 3, 4, 5, NONE));
            case "copy/5" -> copy(0, 1, 2, 3, 4, NONE, NONE);
            case "copy/7" -> copy(0, 2, 3, 5, 6, 1, 4);
            case "copy/6" ->
                parameters.getFirst().equals(SEGMENT) ? copy(0, 2, 3, 4, 5, 1, NONE) : copy(0, 1, 2, 4, 5, NONE, 3);
            default -> List.of();
        };
    }

    private static List<Effect> ofArrays(String name, List<ClassDesc> parameters) {
        return switch (name + "/" + parameters.size()) {
            case "fill/2", "setAll/2", "sort/1" -> List.of(whole(STORE, 0));
            case "fill/4", "sort/3" -> List.of(new Effect(STORE | UNTIL, 0, 1, 2, NONE));
            case "toString/1", "hashCode/1", "stream/1" -> List.of(whole(LOAD, 0));
            case "copyOfRange/3", "stream/3" -> List.of(new Effect(UNTIL, 0, 1, 2, NONE));
            case "copyOf/2" -> List.of(new Effect(LOAD, 0, NONE, 1, NONE));
            case "equals/2", "mismatch/2", "compare/2" -> List.of(whole(LOAD, 0), whole(LOAD, 1));
            case "equals/6", "mismatch/6", "compare/6" ->
                List.of(new Effect(UNTIL, 0, 1, 2, NONE), new Effect(UNTIL, 3, 4, 5, NONE));
            default -> List.of();
        };
    }

    private static boolean startsWithPrimitives(List<ClassDesc> parameters) {
        return !parameters.isEmpty()
                && parameters.getFirst().isArray()
                && parameters.getFirst().componentType().isPrimitive();
    }

    private static Effect whole(int flags, int memory) {
        return new Effect(flags, memory, NONE, NONE, NONE);
    }

    private static List<Effect> copy(
            int source, int sourceFrom, int into, int intoFrom, int count, int sourceUnit, int intoUnit) {
        return List.of(
                new Effect(LOAD, source, sourceFrom, count, sourceUnit),
                new Effect(STORE, into, intoFrom, count, intoUnit));
    }
}
