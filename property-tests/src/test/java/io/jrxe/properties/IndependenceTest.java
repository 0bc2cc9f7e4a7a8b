package io.jrxe.properties;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.jrxe.properties.delivery.model.Receiver;
import io.jrxe.properties.model.Model;
import io.jrxe.properties.monitor.Datagrams;
import io.jrxe.properties.monitor.Frame;
import io.jrxe.properties.world.World;
import org.junit.jupiter.api.Test;

/** A judge that borrowed the product's code would share its mistakes. */
class IndependenceTest {
    @Test
    void theModelAndTheMonitorsUseNeitherEngineNorCodec() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Datagrams.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.jrxe.engine..", "io.jrxe.wire..")
                .check(new ClassFileImporter().importPackagesOf(Model.class, Frame.class, World.class, Receiver.class));
    }
}
