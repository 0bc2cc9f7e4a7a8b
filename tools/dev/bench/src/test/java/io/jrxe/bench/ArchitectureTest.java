package io.jrxe.bench;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** The command's test of this name cannot see this module. */
class ArchitectureTest {
    @Test
    void packagesFormNoCycles() {
        slices().matching("io.jrxe.(**)")
                .should()
                .beFreeOfCycles()
                .check(new ClassFileImporter()
                        .withImportOption(location -> !location.contains("test-classes"))
                        .importPackages("io.jrxe.bench"));
    }
}
