package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.TenantClients;
import io.zonewarden.platform.kube.TenantKubeconfig;
import io.zonewarden.platform.kube.TenantMemory;
import io.zonewarden.platform.kube.UnusableKubeconfigException;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Function;

/** Reaches workload clusters through their Secrets {@code <cluster>-kubeconfig}, which tenants may write. */
public final class KubeconfigSecrets implements WorkloadAccess {
    private final TenantClients clients;
    private final TenantMemory memory = new TenantMemory();
    private final KubeApi management;
    private final Duration timeout;

    public KubeconfigSecrets(KubeApi management, Environment environment) {
        this(new TenantClients(), management, timeoutIn(environment));
    }

    private KubeconfigSecrets(TenantClients clients, KubeApi management, Duration timeout) {
        this.clients = clients;
        this.management = management;
        this.timeout = timeout;
    }

    /** Its visits take no memory from ours. They share our event loops, which are costly and never closed. */
    public KubeconfigSecrets withOwnMemory() {
        return new KubeconfigSecrets(clients, management, timeout);
    }

    public static Key of(Key cluster) {
        return cluster.sibling(cluster.name() + "-kubeconfig");
    }

    public static Duration timeoutIn(Environment environment) {
        return environment.duration("ZONEWARDEN_WORKLOAD_TIMEOUT", Duration.ofSeconds(20));
    }

    /** Blocks for up to the timeout, twice. */
    @Override
    public <T> T visit(Key cluster, Function<WorkloadConnection, T> work) {
        Key name = of(cluster);
        try (TenantMemory.Allowance allowance = memory.forOneIn(cluster.namespace())) {
            return clients.visit(
                    new TenantKubeconfig(read(name)),
                    timeout,
                    allowance,
                    api -> work.apply(new WorkloadConnection(api, allowance)));
        } catch (UnusableKubeconfigException e) {
            throw new WorkloadUnreachableException(
                    WorkloadUnreachableException.Reason.KUBECONFIG_REFUSED,
                    "The kubeconfig in the Secret " + name + " is not used: " + e.getMessage() + ".");
        }
    }

    private byte[] read(Key name) {
        Optional<JsonNode> secret;
        try {
            secret = management.within(timeout).get(Resource.SECRETS.at(name));
        } catch (ApiException e) {
            throw WorkloadUnreachableException.of("read the Secret " + name, "get secrets", e);
        }
        String value = secret.map(found -> Json.text(found.at("/data/value"))).orElse("");
        if (value.isEmpty()) {
            throw new WorkloadUnreachableException(
                    WorkloadUnreachableException.Reason.NO_KUBECONFIG,
                    "The Secret " + name + (secret.isEmpty() ? " does not exist." : " has no key \"value\"."));
        }
        return Base64.getDecoder().decode(value);
    }
}
