package io.zonewarden.cli.doctor;

import io.zonewarden.cluster.records.Outage;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.controller.LeaderLease;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Checks the path from the API server to a placed Machine. Every write that it sends is a dry run. */
final class Doctor {
    record Result(String check, Diagnosis finding) {}

    private final Evidence evidence;
    private final Clock clock;
    private final Duration lately;

    /**
     * @param namespace the install's; empty to look for it
     * @param lately how far back to look for Machines without a domain
     */
    Doctor(KubeApi api, Optional<String> namespace, Duration lately, Clock clock) {
        this.evidence = new Evidence(api, namespace, clock);
        this.clock = clock;
        this.lately = lately;
    }

    /** Causes come before their effects. Throws if the API server cannot be used at all. */
    List<Result> examine() {
        evidence.machineResource();
        return List.of(
                run("replicas", () -> ReplicasCheck.run(evidence)),
                ofInstall("leader", this::leader),
                ofInstall("certificate", install -> CertificateCheck.run(evidence, install, clock.instant())),
                run("mutating-registration", () -> RegistrationCheck.run(evidence, Phase.MUTATING, clock.instant())),
                run(
                        "validating-registration",
                        () -> RegistrationCheck.run(evidence, Phase.VALIDATING, clock.instant())),
                ofInstall("service", install -> ServiceCheck.run(evidence, install)),
                ofInstall("permissions", install -> new PermissionsCheck(evidence, install).run()),
                run("cluster-api", () -> ManagersCheck.run(evidence.api())),
                run("outages", this::outages),
                ofInstall("pods", install -> new PermissionsCheck(evidence, install).ofPods()),
                run("namespaces", () -> NamespacesCheck.run(evidence)),
                run("mutating-dry-run", () -> DryRunCheck.run(evidence, Phase.MUTATING)),
                run("validating-dry-run", () -> DryRunCheck.run(evidence, Phase.VALIDATING)),
                ofInstall("machines", install -> new MachinesCheck(evidence, install).run(clock.instant(), lately)));
    }

    private Diagnosis leader(ServiceDeployment install) {
        LeaderLease.State lease = LeaderLease.in(evidence.api(), install.recordsNamespace(), clock);
        return lease.held()
                ? Diagnosis.ok(lease.detail())
                : Diagnosis.fault(
                        "no replica leads: " + lease.detail(),
                        "if replicas run, look for \"leader election failed\" in `" + install.logCommand()
                                + "`. Until one leads, no health is judged and no Machine is moved");
    }

    private Diagnosis outages() {
        String kind = Outage.RESOURCE.qualifiedName();
        return evidence.api().firstServed(List.of(Outage.RESOURCE)).isPresent()
                ? Diagnosis.ok("the CRD " + kind + " is served")
                : Diagnosis.fault(
                        "the CRD " + kind
                                + " is missing. Placement works, but an outage has no record, and is forgotten once its dead Machines have gone",
                        "apply k8s/crds, or upgrade the chart");
    }

    private Result ofInstall(String name, Function<ServiceDeployment, Diagnosis> check) {
        return run(name, () -> evidence.install().map(check).orElse(Diagnosis.skipped("there is no Deployment")));
    }

    private static Result run(String name, Supplier<Diagnosis> check) {
        return new Result(name, attempt(check));
    }

    private static Diagnosis attempt(Supplier<Diagnosis> check) {
        try {
            return check.get();
        } catch (CannotCheckException e) {
            return e.finding();
        } catch (ConfigurationException e) {
            return Diagnosis.fault(String.valueOf(e.getMessage()), "correct that variable in the Deployment");
        } catch (ApiException e) {
            return e.isForbidden()
                    ? Diagnosis.unknown(
                            "not checked, as your permissions do not allow it: " + e.getMessage(),
                            "run doctor as a user who has that permission")
                    : Diagnosis.unknown("not checked: " + e.getMessage(), "mend that, and run doctor again");
        }
    }
}
