package io.zonewarden.cli.serve;

import io.fabric8.kubernetes.client.Config;
import io.quarkus.runtime.Quarkus;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kubeconfig.InCluster;
import picocli.CommandLine.Command;

@Command(
        name = "serve",
        description = "Run the service, with in-cluster credentials or else KUBECONFIG.",
        footer = "%nZONEWARDEN_* variables configure it; docs/reference.md lists them.")
public final class ServeCommand implements Runnable {
    @Override
    public void run() {
        Environment environment = Environment.system();
        ServiceProperties.apply(environment);
        chooseCredentials(environment);
        Quarkus.run(null, ServiceProperties::exit);
    }

    /** Left alone, fabric8 prefers a kubeconfig to the pod's credentials. */
    private static void chooseCredentials(Environment environment) {
        if (InCluster.isPresent(environment)) {
            System.setProperty(Config.KUBERNETES_AUTH_TRYKUBECONFIG_SYSTEM_PROPERTY, "false");
        }
    }
}
