package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import org.jboss.logging.Logger;

/** Writes Kubernetes Events. One that cannot be written is logged, and fails nothing. */
public final class EventRecorder {
    private static final Logger LOG = Logger.getLogger(EventRecorder.class);
    private static final int MAX_MESSAGE = 1_000;

    /** The object that an Event is about. */
    public record Subject(String apiVersion, String kind, Key key, String uid) {}

    private final KubeApi api;
    private final Clock clock;

    public EventRecorder(KubeApi api, Clock clock) {
        this.api = api;
        this.clock = clock;
    }

    public void normal(Subject subject, String reason, String message) {
        write(subject, "Normal", reason, message);
    }

    public void warning(Subject subject, String reason, String message) {
        write(subject, "Warning", reason, message);
    }

    private void write(Subject subject, String type, String reason, String message) {
        String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        String text = Text.truncate(Text.printable(message), MAX_MESSAGE);
        LOG.infof("%s %s: %s: %s", subject.kind(), subject.key(), reason, text);
        ObjectNode event = Json.object()
                .put("type", type)
                .put("reason", reason)
                .put("message", text)
                .put("count", 1)
                .put("firstTimestamp", now)
                .put("lastTimestamp", now);
        event.putObject("metadata").put("namespace", subject.key().namespace()).put("generateName", "zonewarden-");
        event.putObject("source").put("component", "zonewarden");
        event.putObject("involvedObject")
                .put("apiVersion", subject.apiVersion())
                .put("kind", subject.kind())
                .put("namespace", subject.key().namespace())
                .put("name", subject.key().name())
                .put("uid", subject.uid());
        try {
            api.create(Resource.EVENTS, event);
        } catch (ApiException e) {
            LOG.warnf("could not write the Event %s: %s", reason, e.getMessage());
        }
    }
}
