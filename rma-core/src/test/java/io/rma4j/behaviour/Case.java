package io.rma4j.behaviour;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/** Marks a method that takes a {@link Rig}, and runs once for each transport, kind of memory and number of ranks. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(EveryTransport.class)
public @interface Case {
    int[] ranks() default 2;

    /** Whether the case calls {@link Rig#window}, and so differs between the kinds of memory. */
    boolean windows() default true;

    Need[] needs() default {};
}
