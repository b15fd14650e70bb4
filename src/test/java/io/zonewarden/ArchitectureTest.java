package io.zonewarden;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import io.zonewarden.cluster.state.ClusterObjects;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.Informer;
import io.zonewarden.platform.kube.KubeApi;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.zonewarden");

    @Test
    void eachPackageUsesOnlyThoseBelowIt() {
        LayeredArchitecture layers = layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture();
        List<List<String>> bottomUp = List.of(
                List.of("platform"),
                List.of("cluster"),
                List.of("placement"),
                List.of("webhook"),
                List.of("resilience"),
                List.of("zonalpool", "scheduler"),
                List.of("cli"));
        List<String> above =
                new ArrayList<>(bottomUp.stream().flatMap(List::stream).toList());
        for (String name : above) {
            layers = layers.layer(name).definedBy("io.zonewarden." + name + "..");
        }
        for (List<String> level : bottomUp) {
            above.removeAll(level);
            for (String name : level) {
                layers = above.isEmpty()
                        ? layers.whereLayer(name).mayNotBeAccessedByAnyLayer()
                        : layers.whereLayer(name).mayOnlyBeAccessedByLayers(above.toArray(String[]::new));
            }
        }
        layers.check(PRODUCT);
    }

    @Test
    void noPackageIsInACycle() {
        slices().matching("io.zonewarden.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(PRODUCT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void onlyTheEdgesKnowTheFrameworks() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..platform..", "..cli..", "..webhook.server")
                .and()
                .haveNameNotMatching(".*(Wiring|ProviderKinds)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.quarkus..", "io.fabric8..", "io.vertx..", "jakarta..")
                .check(PRODUCT);
    }

    @Test
    void theServerKnowsNoRule() {
        noClasses()
                .that()
                .resideInAnyPackage("..webhook", "..webhook.server")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io\\.zonewarden\\.(?!platform|webhook\\.(server|[A-Z])).*")
                .check(PRODUCT);
    }

    @Test
    void thePlacementRuleDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage("..placement.rule")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..platform.kube", "..platform.controller", "..ledger", "io.micrometer..")
                .check(PRODUCT);
    }

    @Test
    void ofDisruptionOnlyTheExecutorAndTheLiveChecksMakeRequests() {
        assertThat(usersOf(KubeApi.class)
                        .filter(user -> user.getPackageName().endsWith("disruption"))
                        .map(JavaClass::getSimpleName))
                .containsOnly("CommandExecutor", "ReplacementCheck");
    }

    @Test
    void stateAndInformersAreEachMadeInOnePackage() {
        for (Class<?> type : List.of(ClusterState.class, ClusterObjects.class, Informer.class)) {
            assertThat(PRODUCT.get(type).getConstructorCallsToSelf())
                    .isNotEmpty()
                    .allMatch(call -> call.getOriginOwner().getPackageName().equals(type.getPackageName()));
        }
    }

    private static Stream<JavaClass> usersOf(Class<?> type) {
        return PRODUCT.get(type).getAccessesToSelf().stream().map(JavaAccess::getOriginOwner);
    }
}
