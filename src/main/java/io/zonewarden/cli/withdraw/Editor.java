package io.zonewarden.cli.withdraw;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Makes every write of a withdrawal, and keeps its report. A write that fails is noted, and the rest go on. */
final class Editor {
    private static final int ATTEMPTS = 8;

    /** A kind that the API server serves. */
    record Kind(String name, Resource resource) {}

    private record Subject(String kind, Key key) {}

    private final KubeApi api;
    private final boolean dryRun;
    private final Map<Subject, Set<String>> changes = new LinkedHashMap<>();
    private final List<String> consequences = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();

    Editor(KubeApi api, boolean dryRun) {
        this.api = api;
        this.dryRun = dryRun;
    }

    Optional<Kind> served(String name, List<Resource> versions) {
        return api.firstServed(versions).map(resource -> new Kind(name, resource));
    }

    /** The list is finished before the first write, as it would expire during the writes of a large fleet. */
    void editAll(Kind kind, Selection selection, Predicate<JsonNode> which, Edit edit) {
        Edit whole = edit.and(MarkRemoval::offManagedFields);
        List<Key> due = new ArrayList<>();
        attempt(() -> api.forEach(kind.resource(), selection, object -> {
            List<String> actions = which.test(object) ? whole.applyTo((ObjectNode) object) : List.of();
            if (dryRun) {
                record(kind.name(), Key.of(object), actions);
            } else if (!actions.isEmpty()) {
                due.add(Key.of(object));
            }
        }));
        due.forEach(key -> edit(kind, key, edit));
    }

    /** Takes our managedFields off too. Returns whether the object is now as wanted, or gone. */
    boolean edit(Kind kind, Key key, Edit edit) {
        // What an edit sets is entered under our name, so that takes a second write.
        return attempt(() -> write(kind, key, edit.and(MarkRemoval::offManagedFields), true)
                .filter(written ->
                        !MarkRemoval.offManagedFields(written.deepCopy()).isEmpty())
                .ifPresent(written -> write(kind, key, MarkRemoval::offManagedFields, false)));
    }

    void deleteAll(Kind kind, Selection selection, Predicate<JsonNode> which) {
        Map<Key, String> uids = new LinkedHashMap<>();
        attempt(() -> api.forEach(kind.resource(), selection, object -> {
            if (which.test(object)) {
                uids.put(Key.of(object), Json.text(object.at("/metadata/uid")));
            }
        }));
        uids.forEach((key, uid) -> attempt(() -> {
            if (!dryRun) {
                api.delete(kind.resource().at(key), uid, "");
            }
            record(kind.name(), key, List.of("delete"));
        }));
    }

    /** Returns whether the requests succeeded, or found their object gone. */
    boolean attempt(Runnable requests) {
        try {
            requests.run();
            return true;
        } catch (ApiException e) {
            if (e.code() == 0) {
                // With no answer, every further object would cost a timeout.
                throw e;
            }
            if (!e.isNotFound()) {
                failures.add(e.getMessage());
            }
            return e.isNotFound();
        }
    }

    void consequence(String sentences) {
        consequences.add(sentences);
    }

    void failed(String why) {
        failures.add(why);
    }

    int failures() {
        return failures.size();
    }

    WithdrawalReport report() {
        List<WithdrawalReport.Change> all = new ArrayList<>();
        changes.forEach((subject, actions) ->
                all.add(new WithdrawalReport.Change(subject.kind(), subject.key(), List.copyOf(actions))));
        return new WithdrawalReport(all, List.copyOf(consequences), List.copyOf(failures));
    }

    /** A compare-and-swap, repeated on a conflict. Returns the object if it was written. */
    private Optional<JsonNode> write(Kind kind, Key key, Edit edit, boolean reported) {
        for (int attempt = 1; ; attempt++) {
            Optional<JsonNode> stored = api.get(kind.resource().at(key));
            if (stored.isEmpty()) {
                return stored;
            }
            ObjectNode wanted = stored.get().deepCopy();
            List<String> actions = edit.applyTo(wanted);
            try {
                Optional<JsonNode> written = dryRun || actions.isEmpty()
                        ? Optional.empty()
                        : Optional.of(send(kind.resource(), stored.get(), MergePatch.between(stored.get(), wanted)));
                record(kind.name(), key, reported ? actions : List.of());
                return written;
            } catch (ApiException e) {
                if (!e.isConflict() || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** A Cluster's edit changes nothing outside its status but managedFields, which the second write sees to. */
    private JsonNode send(Resource resource, JsonNode stored, ObjectNode patch) {
        Key key = Key.of(stored);
        return patch.has("status")
                ? api.mergePatch(resource.at(key, "status"), MergePatch.guarded(patch.retain("status"), stored))
                : api.mergePatch(resource.at(key), MergePatch.guarded(patch, stored));
    }

    void record(String kind, Key key, List<String> actions) {
        if (!actions.isEmpty()) {
            changes.computeIfAbsent(new Subject(kind, key), first -> new LinkedHashSet<>())
                    .addAll(actions);
        }
    }
}
