package io.zonewarden.webhook.server;

import io.smallrye.health.AsyncHealthCheckFactory;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.Alternative;
import jakarta.inject.Singleton;

/**
 * Runs health checks on the thread that took the probe, so none may block. Quarkus would queue them for the worker
 * threads, which in a burst are all waiting for the API server.
 */
@Alternative
@Priority(1)
@Singleton
class ProbeWiring extends AsyncHealthCheckFactory {}
