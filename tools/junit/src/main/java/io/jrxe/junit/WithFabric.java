package io.jrxe.junit;

import io.jrxe.engine.Profile;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Sets up the fabric of a test, or of every test in a class. The nearest such annotation applies, as a whole. It also
 * gives the parameters of {@link RdmaTest} to any other kind of test, such as a parameterized or repeated one.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(FabricExtension.class)
@SuppressWarnings("exports") // only JUnit needs the extension, and the package is open to it
public @interface WithFabric {
    /** The profile of every device that is opened without options of its own. */
    Profile profile() default Profile.STRICT;

    /** The real adapter that those devices are like: a name such as "e810", or a file with its {@code ibv_devinfo -v}. */
    String like() default "";

    /**
     * A lab file with the network: a resource beside the test class or at the root of its class path, or else a path. It
     * needs the library {@code rxe-lab}. The file, and not {@link #profile} or {@link #like}, then gives each device its options.
     */
    String lab() default "";

    /** Real time in place of virtual time, for code with threads of its own. Runs then differ in their timing. */
    boolean wallClock() default false;

    /** Packet rules for every device, such as "drop rate=5%". */
    String[] faults() default {};

    /** At most one. By default the seed follows from the test's name, so it is the same in every run. */
    long[] seed() default {};
}
