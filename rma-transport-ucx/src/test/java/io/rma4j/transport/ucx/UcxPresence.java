package io.rma4j.transport.ucx;

import java.io.IOException;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips every test that this module runs, and says so, if UCX is missing. {@code -Drma4j.requireUcx} fails them. */
public final class UcxPresence implements ExecutionCondition {
    /** Returns the library that the jobs of these tests use. */
    static UcxLibrary library() throws IOException {
        return UcxLibrary.load(System.getenv().getOrDefault("RMA_UCX_LIBRARY", UcxLibrary.SYSTEM_NAME));
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        try {
            var _ = library();
            return ConditionEvaluationResult.enabled("UCX is present");
        } catch (IOException e) {
            if (Boolean.getBoolean("rma4j.requireUcx")) {
                throw new AssertionError(e);
            }
            System.err.println("Skipping " + context.getDisplayName() + " on UCX: " + e.getMessage());
            return ConditionEvaluationResult.disabled(e.getMessage());
        }
    }
}
