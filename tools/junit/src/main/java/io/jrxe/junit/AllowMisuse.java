package io.jrxe.junit;

import io.jrxe.engine.Warning;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Mistakes that a test, or every test in a class, makes on purpose. They still show in {@link TestFabric#warnings}. Those
 * of a method and of the classes around it add up.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
public @interface AllowMisuse {
    Warning.Kind[] value();
}
