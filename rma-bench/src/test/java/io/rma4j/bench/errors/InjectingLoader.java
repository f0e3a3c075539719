package io.rma4j.bench.errors;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;

/** Loads a copy of the library in which {@link Injector#at} comes before every allocation and every call. */
final class InjectingLoader extends ClassLoader {
    private static final ClassDesc INJECTOR = ClassDesc.of(Injector.class.getName());
    private static final MethodTypeDesc AT = MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_int);

    /** A place where an error can arise. A call can overflow the stack, and anything else can find the heap full. */
    record Point(String place, boolean isCall) {}

    private final List<Point> points = new ArrayList<>();
    private final ClassFile files = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(
            ClassHierarchyResolver.defaultResolver().orElse(ClassHierarchyResolver.ofResourceParsing(getParent()))));

    InjectingLoader() {
        super(InjectingLoader.class.getClassLoader());
    }

    synchronized List<Point> points() {
        return List.copyOf(points);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("io.rma4j.") || name.startsWith(Injector.class.getName())) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream file = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            boolean asItIs = name.startsWith("io.rma4j.bench.") || name.contains(".shaded.");
            byte[] bytes = asItIs ? file.readAllBytes() : instrument(name, file.readAllBytes());
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private byte[] instrument(String name, byte[] bytes) {
        return files.transformClass(files.parse(bytes), (type, member) -> {
            if (!(member instanceof MethodModel method)) {
                type.with(member);
                return;
            }
            type.transformMethod(method, (builder, part) -> {
                if (!(part instanceof CodeModel body)) {
                    builder.with(part);
                    return;
                }
                builder.withCode(code -> {
                    int line = 0;
                    for (CodeElement element : body) {
                        line = element instanceof LineNumber number ? number.line() : line;
                        if (mayFail(element)) {
                            code.loadConstant(points.size()).invokestatic(INJECTOR, "at", AT);
                            String place = name + "." + method.methodName() + ":" + line;
                            points.add(new Point(place, element instanceof InvokeInstruction));
                        }
                        code.with(element);
                    }
                });
            });
        });
    }

    private static boolean mayFail(CodeElement element) {
        if (element instanceof InvokeInstruction call) {
            // The stack for retake is reserved, and outside the simulator an observed call's methods are empty.
            return !call.name().equalsString("retake")
                    && !call.owner().asInternalName().endsWith("/ObservedCall");
        }
        return element instanceof NewObjectInstruction
                || element instanceof NewPrimitiveArrayInstruction
                || element instanceof NewReferenceArrayInstruction
                || element instanceof NewMultiArrayInstruction
                || element instanceof InvokeDynamicInstruction;
    }
}
