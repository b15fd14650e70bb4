package io.zonewarden.scenarios;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * How Zonewarden is installed for a scenario. Scenarios with equal values run together on one replica, and the others
 * wait their turn. A method's annotation replaces that of its class.
 */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@interface Install {
    /** Folders of {@code k8s/components}. */
    String[] components() default {};

    /** Each as {@code NAME=value}. */
    String[] variables() default {};

    /** No other scenario runs meanwhile, so this one may stop Zonewarden, fail zone a, or act on the whole fleet. */
    boolean alone() default false;
}
