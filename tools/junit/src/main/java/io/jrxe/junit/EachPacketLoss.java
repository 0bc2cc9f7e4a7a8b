package io.jrxe.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * In place of {@link RdmaTest}: runs the test once as it is, and then once more for each packet of that run, losing just
 * that packet. That visits every point of recovery, with no luck involved.
 *
 * <p>The test must send the same packets each time until the loss, so it needs virtual time and one thread. If the first
 * run fails there are no others.
 */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@Execution(ExecutionMode.SAME_THREAD)
@ExtendWith({FabricExtension.class, LossSweep.class})
@SuppressWarnings("exports") // only JUnit needs the extension, and the package is open to it
public @interface EachPacketLoss {
    /** If the first run sends more packets than this, it fails, so that no sweep is cut short in silence. */
    int maxPackets() default 1000;
}
