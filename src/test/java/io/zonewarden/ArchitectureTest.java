package io.zonewarden;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.zonewarden");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.zonewarden.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyTheEdgesKnowTheFrameworks() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..kube..", "..cli..")
                .and()
                .haveNameNotMatching(
                        ".*(Wiring|admission\\.(Webhook(Server|Resource)|Exchange|GracefulShutdown)|capi\\.ProviderKinds)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.quarkus..", "io.fabric8..", "io.vertx..", "jakarta..")
                .check(PRODUCT);
    }

    @Test
    void admissionKnowsNoRule() {
        noClasses()
                .that()
                .resideInAPackage("io.zonewarden.admission")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io\\.zonewarden\\.(?!admission|config|json|text).*")
                .check(PRODUCT);
    }

    @Test
    void thePlacementRuleDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage("..placement.rule")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..kube..", "..admission..", "..ledger..", "io.micrometer..")
                .check(PRODUCT);
    }
}
