package io.rma4j.transport.netty;

import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import io.netty.util.internal.logging.Log4J2LoggerFactory;
import java.lang.reflect.Field;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.SLF4JServiceProvider;

/** Netty looks for a logger by trying SLF4J, which prints a warning if it has no binding. This skips that try. */
final class NettyLogging {
    private NettyLogging() {}

    static void avoidUnboundSlf4j() {
        if (!isSlf4jBound() && !hasChosen()) {
            InternalLoggerFactory.setDefaultFactory(
                    hasLog4j() ? Log4J2LoggerFactory.INSTANCE : JdkLoggerFactory.INSTANCE);
        }
    }

    private static boolean isSlf4jBound() {
        try {
            return System.getProperty("slf4j.provider") != null
                    || ServiceLoader.load(SLF4JServiceProvider.class, LoggerFactory.class.getClassLoader()).stream()
                            .findAny()
                            .isPresent();
        } catch (LinkageError | ServiceConfigurationError e) {
            // The program brings SLF4J 1, or a broken binding: its logging is its own affair.
            return true;
        }
    }

    /** The public getter would make the very choice that we avoid. On the module path, the field is out of reach. */
    private static boolean hasChosen() {
        try {
            Field choice = InternalLoggerFactory.class.getDeclaredField("defaultFactory");
            return choice.trySetAccessible() && choice.get(null) != null;
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    private static boolean hasLog4j() {
        try {
            Class.forName("org.apache.logging.log4j.core.Logger", false, InternalLoggerFactory.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }
}
