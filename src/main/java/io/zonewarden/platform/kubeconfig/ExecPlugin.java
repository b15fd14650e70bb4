package io.zonewarden.platform.kubeconfig;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Pem;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A credential plugin, run as client-go runs it: without a shell, and with the user's own standard error. */
final class ExecPlugin {
    private static final String V1 = "client.authentication.k8s.io/v1";
    private static final String V1BETA1 = V1 + "beta1";
    private static final int MAX_OUTPUT_BYTES = 1 << 20;

    private final KubeconfigEntry exec;
    private final KubeconfigEntry cluster;

    ExecPlugin(KubeconfigEntry exec, KubeconfigEntry cluster) {
        this.exec = exec;
        this.cluster = cluster;
        if (!exec.has("command")) {
            throw exec.invalid("command", "is missing: name the plugin");
        }
        if (!List.of(V1, V1BETA1).contains(exec.text("apiVersion"))) {
            throw exec.invalid("apiVersion", "must be " + V1 + " or " + V1BETA1 + ": write the kubeconfig again");
        }
    }

    Credentials run() {
        try {
            boolean interactive = isInteractive();
            Process plugin = start(interactive);
            try (InputStream out = plugin.getInputStream()) {
                plugin.getOutputStream().close();
                byte[] output = out.readNBytes(MAX_OUTPUT_BYTES + 1);
                if (output.length > MAX_OUTPUT_BYTES) {
                    throw failed("printed more than 1 MiB, which is no ExecCredential");
                }
                if (plugin.waitFor() != 0) {
                    throw failed("failed with exit code " + plugin.exitValue() + ": log in again");
                }
                return credentials(Json.MAPPER.readTree(output));
            } finally {
                plugin.destroy();
            }
        } catch (JsonProcessingException e) {
            // The parser's message may quote a token.
            throw failed("printed something other than an ExecCredential in JSON");
        } catch (IOException e) {
            throw failed("could not be run: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failed("was interrupted");
        }
    }

    private Process start(boolean interactive) {
        String name = exec.text("command");
        List<String> command = new ArrayList<>();
        command.add(name.contains(File.separator) ? exec.path("command").toString() : name);
        command.addAll(exec.texts("args"));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectInput(interactive ? Redirect.INHERIT : Redirect.PIPE)
                .redirectError(Redirect.INHERIT);
        for (KubeconfigEntry variable : exec.children("env")) {
            if (!variable.text("name").matches("[^=\\x00]+")
                    || variable.text("value").contains("\0")) {
                throw variable.invalid("name", "and value do not make a variable: correct them");
            }
            builder.environment().put(variable.text("name"), variable.text("value"));
        }
        builder.environment().put("KUBERNETES_EXEC_INFO", request(interactive).toString());
        try {
            return builder.start();
        } catch (IOException e) {
            String hint = exec.text("installHint").strip().replaceAll("\\s+", " ");
            throw failed("was not found, or is not executable: " + (hint.isEmpty() ? "install it" : hint));
        }
    }

    private boolean isInteractive() throws IOException, InterruptedException {
        boolean defaulted =
                !exec.has("interactiveMode") && exec.text("apiVersion").equals(V1BETA1);
        return switch (defaulted ? "IfAvailable" : exec.text("interactiveMode")) {
            case "Never" -> false;
            case "IfAvailable" -> inputIsTerminal();
            case "Always" -> {
                if (!inputIsTerminal()) {
                    throw exec.invalid("interactiveMode", "is Always: run this with a terminal as standard input");
                }
                yield true;
            }
            default -> throw exec.invalid("interactiveMode", "must be Never, IfAvailable or Always");
        };
    }

    /** System.console() also asks for a terminal as standard output, so a pipe to jq would prevent a login. */
    private static boolean inputIsTerminal() throws IOException, InterruptedException {
        if (!new File("/bin/sh").canExecute()) {
            return false;
        }
        return new ProcessBuilder("/bin/sh", "-c", "test -t 0")
                        .redirectInput(Redirect.INHERIT)
                        .start()
                        .waitFor()
                == 0;
    }

    private JsonNode request(boolean interactive) {
        ObjectNode request = Json.object().put("kind", "ExecCredential").put("apiVersion", exec.text("apiVersion"));
        ObjectNode spec = request.putObject("spec").put("interactive", interactive);
        if (exec.flag("provideClusterInfo")) {
            ObjectNode info = spec.putObject("cluster");
            for (String field : List.of(
                    "server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")) {
                if (cluster.has(field)) {
                    info.set(field, cluster.fields().get(field));
                }
            }
            cluster.pem("certificate-authority")
                    .ifPresent(pem ->
                            info.put("certificate-authority-data", pem.text().getBytes(StandardCharsets.UTF_8)));
            info.putNull("config");
            cluster.children("extensions").stream()
                    .filter(extension -> extension.text("name").equals("client.authentication.k8s.io/exec"))
                    .forEach(extension -> info.set("config", extension.fields().get("extension")));
        }
        return request;
    }

    private Credentials credentials(JsonNode answer) {
        if (!Json.text(answer, "apiVersion").equals(exec.text("apiVersion"))) {
            throw failed("did not print an ExecCredential of " + exec.text("apiVersion") + ": check exec.apiVersion");
        }
        JsonNode status = answer.path("status");
        String token = Json.text(status, "token");
        Pem chain = new Pem(
                "the clientCertificateData from " + exec.text("command"), Json.text(status, "clientCertificateData"));
        Pem key = new Pem("the clientKeyData from " + exec.text("command"), Json.text(status, "clientKeyData"));
        boolean hasCertificate = !chain.text().isEmpty() || !key.text().isEmpty();
        if (token.isEmpty() && !hasCertificate) {
            throw failed("gave neither a token nor a certificate: log in again");
        }
        return new Credentials(
                token.isEmpty() ? "" : Credentials.bearer(exec, "command", token),
                hasCertificate ? Optional.of(new ClientCertificate(chain, key)) : Optional.empty());
    }

    private KubeconfigException failed(String problem) {
        return exec.invalid("command", exec.text("command") + " " + problem);
    }
}
