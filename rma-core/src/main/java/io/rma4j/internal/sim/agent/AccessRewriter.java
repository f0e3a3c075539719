package io.rma4j.internal.sim.agent;

import io.rma4j.internal.sim.agent.MemoryMethods.Effect;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Puts a call of {@link AccessHooks} before each access that a method makes to an array of numbers or to a segment. The
 * access itself stays as it is. No branch is added, so the method's stack map frames still hold, and no class has to be
 * loaded to work out new ones.
 */
final class AccessRewriter {
    private static final ClassDesc HOOKS = ClassDesc.of(AccessHooks.class.getName());
    private static final MethodTypeDesc ELEMENT =
            MethodTypeDesc.ofDescriptor("(Ljava/lang/Object;IILjava/lang/String;)V");
    private static final MethodTypeDesc RANGE =
            MethodTypeDesc.ofDescriptor("(Ljava/lang/Object;JJLjava/lang/Object;ILjava/lang/String;)V");

    /** A method that might grow beyond the reach of a jump, such as one that fills a long table, is left alone. */
    private static final int LONGEST_METHOD = Short.MAX_VALUE;

    private static final int MOST_BYTES_FOR_AN_ELEMENT = 12;
    private static final int MOST_BYTES_FOR_A_CALL = 128;

    private final String method;
    private final CodeAttribute code;
    private final List<CodeElement> elements;
    private final BitSet polling = new BitSet();
    private int line = -1;

    private AccessRewriter(String method, CodeAttribute code) {
        this.method = method;
        this.code = code;
        elements = code.elementList();
    }

    /** Returns the rewritten class, or null if it makes no access. */
    static byte @Nullable [] rewrite(byte[] bytes) {
        ClassFile files =
                ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS, ClassFile.ShortJumpsOption.FAIL_ON_SHORT_JUMPS);
        ClassModel type = files.parse(bytes);
        String name = type.thisClass().asInternalName().replace('/', '.');
        String file = type.findAttribute(Attributes.sourceFile())
                .map(source -> source.sourceFile().stringValue())
                .orElse("Unknown Source");
        IdentityHashMap<MethodModel, AccessRewriter> rewriters = new IdentityHashMap<>();
        for (MethodModel method : type.methods()) {
            method.findAttribute(Attributes.code())
                    .map(code ->
                            new AccessRewriter(name + "." + method.methodName().stringValue() + "(" + file, code))
                    .filter(AccessRewriter::hasWork)
                    .ifPresent(rewriter -> rewriters.put(method, rewriter));
        }
        if (rewriters.isEmpty()) {
            return null;
        }
        return files.transformClass(type, (out, member) -> {
            if (member instanceof MethodModel method && rewriters.containsKey(method)) {
                out.transformMethod(method, (body, part) -> {
                    if (part instanceof CodeAttribute) {
                        body.withCode(Objects.requireNonNull(rewriters.get(method))::emit);
                    } else {
                        body.with(part);
                    }
                });
            } else {
                out.with(member);
            }
        });
    }

    private boolean hasWork() {
        int growth = 0;
        for (CodeElement element : elements) {
            if (arrayKind(element) != null) {
                growth += MOST_BYTES_FOR_AN_ELEMENT;
            } else if (element instanceof InvokeInstruction call
                    && !MemoryMethods.effectsOf(call).isEmpty()) {
                growth += MOST_BYTES_FOR_A_CALL;
            }
        }
        return growth > 0 && code.codeLength() + growth <= LONGEST_METHOD;
    }

    private void emit(CodeBuilder out) {
        findPollingLoops();
        for (int at = 0; at < elements.size(); at++) {
            CodeElement element = elements.get(at);
            int flags = polling.get(at) ? AccessHooks.POLL : 0;
            TypeKind kind = arrayKind(element);
            if (element instanceof LineNumber number) {
                line = number.line();
            } else if (element instanceof InvokeInstruction call) {
                beforeCall(out, call, flags);
            } else if (kind != null) {
                beforeElement(out, element instanceof ArrayStoreInstruction, kind, flags);
            }
            out.with(element);
        }
        code.findAttribute(Attributes.stackMapTable())
                .ifPresent(frames -> out.with(StackMapTableAttribute.of(frames.entries())));
    }

    /** Copies the array and the index to the top of the stack, from under the value if there is one. */
    private void beforeElement(CodeBuilder out, boolean stores, TypeKind kind, int flags) {
        if (!stores) {
            out.dup2();
        } else if (kind.slotSize() == 1) {
            out.dup_x2().pop().dup2_x1();
        } else {
            out.dup2_x2().pop2().dup2_x2();
        }
        out.loadConstant(stores ? AccessHooks.STORE : flags).ldc(site()).invokestatic(HOOKS, "element", ELEMENT);
    }

    /** Moves the arguments to variables that the method does not use, reports the accesses, and moves them back. */
    private void beforeCall(CodeBuilder out, InvokeInstruction call, int flags) {
        List<Effect> effects = MemoryMethods.effectsOf(call);
        if (effects.isEmpty()) {
            return;
        }
        List<TypeKind> kinds = new ArrayList<>();
        if (call.opcode() != Opcode.INVOKESTATIC) {
            kinds.add(TypeKind.REFERENCE);
        }
        call.typeSymbol()
                .parameterList()
                .forEach(parameter -> kinds.add(TypeKind.from(parameter).asLoadable()));
        for (int argument = kinds.size() - 1; argument >= 0; argument--) {
            out.storeLocal(kinds.get(argument), slot(argument));
        }
        for (Effect effect : effects) {
            out.aload(slot(effect.memory()));
            loadNumber(out, kinds, effect.from(), 0);
            loadNumber(out, kinds, effect.count(), effect.count() == MemoryMethods.ONE ? 1 : AccessHooks.ALL);
            if (effect.unit() == MemoryMethods.NONE) {
                out.aconst_null();
            } else {
                out.aload(slot(effect.unit()));
            }
            out.loadConstant(effect.flags() | flags).ldc(site()).invokestatic(HOOKS, "range", RANGE);
        }
        for (int argument = 0; argument < kinds.size(); argument++) {
            out.loadLocal(kinds.get(argument), slot(argument));
        }
    }

    private void loadNumber(CodeBuilder out, List<TypeKind> kinds, int argument, long otherwise) {
        if (argument < 0) {
            out.loadConstant(otherwise);
        } else {
            out.loadLocal(kinds.get(argument), slot(argument)).conversion(kinds.get(argument), TypeKind.LONG);
        }
    }

    /** Marks the loops that call {@code Window.sync}, and of the library's methods only those that order nothing. */
    private void findPollingLoops() {
        Map<Label, Integer> places = new HashMap<>();
        int lastSync = -1;
        int lastOtherCall = -1;
        for (int at = 0; at < elements.size(); at++) {
            switch (elements.get(at)) {
                case LabelTarget target -> places.put(target.label(), at);
                case InvokeInstruction call
                when call.owner().asInternalName().matches("io/rma4j/\\w+") -> {
                    switch (call.name().stringValue()) {
                        case "sync" -> lastSync = at;
                        case "local", "mapped", "rank", "size", "progress", "flush", "flushAll" -> {}
                        default -> lastOtherCall = at;
                    }
                }
                case BranchInstruction branch -> {
                    int start = places.getOrDefault(branch.target(), at);
                    if (lastSync > start && lastOtherCall < start) {
                        polling.set(start, at);
                    }
                }
                default -> {}
            }
        }
    }

    private int slot(int argument) {
        return code.maxLocals() + 2 * argument;
    }

    private String site() {
        return method + (line < 0 ? "" : ":" + line) + ")";
    }

    /** Returns the type of the number that an instruction loads from or stores to an array, if it does. */
    private static @Nullable TypeKind arrayKind(CodeElement element) {
        TypeKind kind = element instanceof ArrayLoadInstruction load
                ? load.typeKind()
                : element instanceof ArrayStoreInstruction store ? store.typeKind() : null;
        return kind == TypeKind.REFERENCE ? null : kind;
    }
}
