package io.jrxe.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A test with a fabric of its own. Two {@link Host} parameters are the ends of a connection, more are each connected
 * to every other, and a {@link TestFabric} parameter is the network. The test's {@code @BeforeEach} and {@code @AfterEach} methods can take the same ones.
 *
 * <pre>
 * &#64;RdmaTest
 * void givesUpOnADeadLink(Host client, Host server) {
 *     client.inject("drop");
 *     client.post(SendWr.write(1, server.remote(0), client.put(0, "hello")));
 *     client.assertCompletion().failedWith(WcStatus.RETRY_EXC_ERR);
 * }
 * </pre>
 *
 * Misuse of the verbs fails the test, unless it is {@linkplain AllowMisuse allowed}. A failure comes with the seed, the
 * faults that struck, and a ladder diagram and a capture file of the packets around them and at the end.
 */
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(FabricExtension.class)
@SuppressWarnings("exports") // only JUnit needs the extension, and the package is open to it
public @interface RdmaTest {}
