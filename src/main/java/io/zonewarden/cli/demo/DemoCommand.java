package io.zonewarden.cli.demo;

import io.quarkus.runtime.Quarkus;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.serve.ServiceProperties;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.RunMode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = "Start the service on in-memory state, send it real reviews, and show the result.")
public final class DemoCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException {
        Map<String, String> variables = new HashMap<>();
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        try (ServerSocket webhook = new ServerSocket(0, 1, loopback);
                ServerSocket metrics = new ServerSocket(0, 1, loopback)) {
            variables.put("ZONEWARDEN_WEBHOOK_PORT", String.valueOf(webhook.getLocalPort()));
            variables.put("ZONEWARDEN_METRICS_PORT", String.valueOf(metrics.getLocalPort()));
        }
        variables.put("ZONEWARDEN_LOG_LEVEL", "error");
        variables.putAll(Environment.system().variables());
        variables.put("ZONEWARDEN_BIND_ADDRESS", loopback.getHostAddress());
        RunMode.DEMO.select();
        ServiceProperties.apply(new Environment(variables));
        System.setProperty("quarkus.log.level", "ERROR");
        Quarkus.run(Demo.class, ServiceProperties::exit);
        return ExitCode.FINE;
    }
}
