package io.rma4j.bench.behaviour;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Runs a {@link Case} on every transport, or on those that {@code -Dtransports=shm,tcp} names. */
final class EveryTransport implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return true;
    }

    @Override
    public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
        return System.getProperty("transports") != null;
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        var entry = new Cases.Entry(context.getRequiredTestMethod());
        return chosen().flatMap(threads -> entry.rigs(threads).stream().filter(rig -> threads.suits(rig.ranks())))
                .map(Invocation::new);
    }

    private static Stream<Threads> chosen() {
        String names = System.getProperty("transports");
        return names == null
                ? Stream.of(Threads.values())
                : Stream.of(names.toUpperCase(Locale.ROOT).split(",")).map(Threads::valueOf);
    }

    private record Invocation(Rig rig) implements TestTemplateInvocationContext, ParameterResolver {
        @Override
        public String getDisplayName(int index) {
            return rig.runner().toString().toLowerCase(Locale.ROOT) + ", " + rig;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Rig.class;
        }

        @Override
        public Rig resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return rig;
        }
    }
}
