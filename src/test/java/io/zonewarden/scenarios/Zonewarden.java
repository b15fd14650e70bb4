package io.zonewarden.scenarios;

import io.zonewarden.testing.ApiServer;
import io.zonewarden.testing.Installation;
import io.zonewarden.testing.Service;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The one replica on the rig, under the shipped RBAC. Scenarios take turns at it as {@link Install} says. */
final class Zonewarden {
    /** JUnit starts them all, so that those which wait for another install keep none of this one from its turn. */
    private static final int AT_ONCE = Integer.getInteger("scenarios.atOnce", 6);

    private final ApiServer server;
    private final int webhookPort = Subprocess.freePort();
    private Install wanted;
    private int scenarios;
    private Installation installation;
    private Service service;
    private boolean running;

    Zonewarden(ApiServer server) {
        this.server = server;
    }

    /** The present or last process, for its metrics and log. */
    synchronized Service service() {
        return service;
    }

    /** Sends SIGTERM and waits. The webhooks stay registered, and fail open. */
    synchronized void stop() {
        requireAlone();
        terminate();
    }

    /** Sends SIGKILL, so the next replica has to wait for the lease to run out. */
    synchronized void kill() {
        requireAlone();
        service.close();
        running = false;
    }

    /** Leaves the management cluster without our webhooks or permissions, until {@link #start}. */
    synchronized void uninstall() {
        requireAlone();
        remove();
    }

    /** Installs and starts whatever is missing, and waits until the replica is ready. */
    synchronized void start() throws IOException {
        boolean registered = installation != null;
        if (!registered) {
            installation = new Installation(server, wanted.components()).withShippedTimeouts();
        }
        if (!running) {
            service = installation.launch(variables());
            running = true;
        }
        service.awaitReady();
        if (!registered) {
            installation.register(service.url(), server.certificate().certificate());
        }
    }

    /** Waits until Zonewarden can be installed in this way. Each call that returns needs a {@link #leave}. */
    synchronized void enter(Install install) throws IOException, InterruptedException {
        while (scenarios > 0 && (scenarios >= AT_ONCE || install.alone() || !install.equals(wanted))) {
            wait();
        }
        if (wanted != null
                && !(Arrays.equals(install.components(), wanted.components())
                        && Arrays.equals(install.variables(), wanted.variables()))) {
            remove();
        }
        wanted = install;
        start();
        scenarios++;
    }

    synchronized void leave() {
        scenarios--;
        notifyAll();
    }

    synchronized void requireAlone() {
        if (!wanted.alone()) {
            throw new IllegalStateException("that would disturb other scenarios; add @Install(alone = true)");
        }
    }

    private void terminate() {
        if (running) {
            service.process().terminate();
            service.process().awaitExit();
            running = false;
        }
    }

    private void remove() {
        terminate();
        if (installation != null) {
            installation.remove();
            installation = null;
        }
    }

    private Map<String, String> variables() {
        Map<String, String> variables = new HashMap<>(
                Map.of("ZONEWARDEN_WEBHOOK_PORT", String.valueOf(webhookPort), "ZONEWARDEN_DRAIN_SECONDS", "0"));
        for (String variable : wanted.variables()) {
            String[] nameAndValue = variable.split("=", 2);
            variables.put(nameAndValue[0], nameAndValue[1]);
        }
        return variables;
    }
}
