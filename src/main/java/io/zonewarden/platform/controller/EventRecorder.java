package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;

/** Writes Kubernetes Events. One that cannot be written is logged, and fails nothing. */
public final class EventRecorder {
    private static final Logger LOG = Logger.getLogger(EventRecorder.class);
    private static final int MAX_MESSAGE = 1_000;

    /** The object that an Event is about. */
    public record Subject(String apiVersion, String kind, Key key, String uid) {}

    public record Event(boolean warning, String reason, String message) {}

    private record Topic(Subject subject, String name) {}

    private final ExpiringMap<Topic, Set<Event>> standing;

    /** A pool that is scaling is held for another cause every few seconds, so a reason is repeated only this seldom. */
    private final ExpiringMap<Topic, Boolean> recentReasons;

    private final KubeApi api;
    private final Clock clock;

    public EventRecorder(KubeApi api, Clock clock) {
        this.api = api;
        this.clock = clock;
        // As long as the API server keeps an Event.
        this.standing = new ExpiringMap<>(Duration.ofHours(1), clock);
        this.recentReasons = new ExpiringMap<>(Duration.ofMinutes(1), clock);
    }

    public void normal(Subject subject, String reason, String message) {
        record(subject, new Event(false, reason, message));
    }

    public void warning(Subject subject, String reason, String message) {
        record(subject, new Event(true, reason, message));
    }

    /**
     * For how things stand, which a controller says on every pass. Only what is news is written.
     *
     * @param events all that this controller has to say of the subject now
     */
    public void report(Subject subject, String controller, List<Event> events) {
        Topic topic = new Topic(subject, controller);
        Set<Event> said = new HashSet<>(standing.get(topic).orElse(Set.of()));
        said.retainAll(events);
        List<Event> news = events.stream()
                .distinct()
                .filter(event -> !said.contains(event) && !recentReasons.contains(new Topic(subject, event.reason())))
                .toList();
        for (Event event : news) {
            recentReasons.put(new Topic(subject, event.reason()), true);
            said.add(event);
            record(subject, event);
        }
        if (said.isEmpty()) {
            standing.remove(topic);
        } else {
            standing.put(topic, said);
        }
    }

    /** For something that has happened. */
    public void record(Subject subject, Event what) {
        String reason = what.reason();
        String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        String text = Text.truncate(Text.printable(what.message()), MAX_MESSAGE);
        LOG.infof("%s %s: %s: %s", subject.kind(), subject.key(), reason, text);
        ObjectNode event = Json.object()
                .put("type", what.warning() ? "Warning" : "Normal")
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
