package io.rma4j.transport.netty;

import io.netty.util.internal.logging.AbstractInternalLogger;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import org.slf4j.LoggerFactory;

/**
 * Passes the warnings and errors of our copy of Netty to SLF4J, and drops the rest. Netty's own loggers start SLF4J
 * before there is anything to say, which takes 50 ms, and prints a warning if it has no binding.
 */
final class NettyLogger extends AbstractInternalLogger {
    private static final long serialVersionUID = 1;

    private NettyLogger(String name) {
        super(name);
    }

    /** Makes these loggers. */
    static final class Factory extends InternalLoggerFactory {
        @Override
        protected InternalLogger newInstance(String name) {
            return new NettyLogger(name);
        }
    }

    @Override
    public boolean isTraceEnabled() {
        return false;
    }

    @Override
    public void trace(String text) {}

    @Override
    public void trace(String format, Object value) {}

    @Override
    public void trace(String format, Object first, Object second) {}

    @Override
    public void trace(String format, Object... values) {}

    @Override
    public void trace(String text, Throwable cause) {}

    @Override
    public boolean isDebugEnabled() {
        return false;
    }

    @Override
    public void debug(String text) {}

    @Override
    public void debug(String format, Object value) {}

    @Override
    public void debug(String format, Object first, Object second) {}

    @Override
    public void debug(String format, Object... values) {}

    @Override
    public void debug(String text, Throwable cause) {}

    @Override
    public boolean isInfoEnabled() {
        return false;
    }

    @Override
    public void info(String text) {}

    @Override
    public void info(String format, Object value) {}

    @Override
    public void info(String format, Object first, Object second) {}

    @Override
    public void info(String format, Object... values) {}

    @Override
    public void info(String text, Throwable cause) {}

    @Override
    public boolean isWarnEnabled() {
        return true;
    }

    @Override
    public void warn(String text) {
        LoggerFactory.getLogger("io.rma4j").warn(text);
    }

    @Override
    public void warn(String format, Object value) {
        LoggerFactory.getLogger("io.rma4j").warn(format, value);
    }

    @Override
    public void warn(String format, Object first, Object second) {
        LoggerFactory.getLogger("io.rma4j").warn(format, first, second);
    }

    @Override
    public void warn(String format, Object... values) {
        LoggerFactory.getLogger("io.rma4j").warn(format, values);
    }

    @Override
    public void warn(String text, Throwable cause) {
        LoggerFactory.getLogger("io.rma4j").warn(text, cause);
    }

    @Override
    public boolean isErrorEnabled() {
        return true;
    }

    @Override
    public void error(String text) {
        LoggerFactory.getLogger("io.rma4j").error(text);
    }

    @Override
    public void error(String format, Object value) {
        LoggerFactory.getLogger("io.rma4j").error(format, value);
    }

    @Override
    public void error(String format, Object first, Object second) {
        LoggerFactory.getLogger("io.rma4j").error(format, first, second);
    }

    @Override
    public void error(String format, Object... values) {
        LoggerFactory.getLogger("io.rma4j").error(format, values);
    }

    @Override
    public void error(String text, Throwable cause) {
        LoggerFactory.getLogger("io.rma4j").error(text, cause);
    }
}
