package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.platform.controller.SizeLimit;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Durations;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How an {@link Outage} is stored. Its status is no subresource, so that {@code clusterctl move} takes it along. */
public final class OutageFormat {
    /** Room for all that we write, with names of the usual length. */
    public static final SizeLimit LIMIT = new SizeLimit("/status", 160);

    private OutageFormat() {}

    public static Outage read(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        JsonNode spec = object.path("spec");
        Instant since = Json.instant(spec.path("since")).orElse(Instant.EPOCH);
        return new Outage(
                Key.of(object),
                Json.shortText(metadata, "uid"),
                Json.shortText(metadata, "resourceVersion"),
                Json.sharedText(spec, "clusterName"),
                Owner.of(metadata).map(Owner::uid).orElse(""),
                Json.sharedText(spec, "domain"),
                constant(spec, "cause", Outage.Cause.DETECTED),
                since,
                metadata.path("annotations").has(Outage.END),
                Json.sharedText(metadata.path("annotations"), Outage.VERDICT),
                status(object.path("status"), since));
    }

    /** The whole object. It is a merge patch too, as every field that is absent is null. */
    public static ObjectNode write(Outage outage, Cluster cluster) {
        ObjectNode object =
                Json.object().put("apiVersion", Outage.RESOURCE.apiVersion()).put("kind", Outage.KIND);
        ObjectNode metadata = object.putObject("metadata")
                .put("namespace", outage.key().namespace())
                .put("name", outage.key().name());
        metadata.putObject("labels").put(Names.CLUSTER_NAME, outage.clusterName());
        new Owner("Cluster", outage.clusterName(), cluster.uid())
                .takeControl(metadata.putArray("ownerReferences"), cluster.version());
        if (!outage.resourceVersion().isEmpty()) {
            metadata.put("resourceVersion", outage.resourceVersion())
                    .putObject("annotations")
                    .putNull(Outage.END);
        }
        object.set("spec", spec(outage));
        return object.set("status", write(outage.status()));
    }

    public static ObjectNode spec(Outage outage) {
        return Json.object()
                .put("clusterName", outage.clusterName())
                .put("domain", outage.domain())
                .put("cause", text(outage.cause()))
                .put("since", outage.since().toString());
    }

    public static ObjectNode write(OutageStatus status) {
        OutageStatus.Shortage shortage = status.shortage();
        ObjectNode json = Json.object()
                .put("phase", text(status.phase()))
                .put("phaseSince", status.phaseSince().toString())
                .put("back", text(status.back()))
                .put("workersMissing", shortage.missing())
                .put("shortSince", text(shortage.since()))
                .put("shortFor", Text.duration(shortage.before()))
                .putNull("terms")
                .putNull("shift");
        status.shift()
                .ifPresent(shift -> json.putObject("shift")
                        .put("terms", shift.terms())
                        .put("since", shift.since().toString())
                        .put("ended", shift.ended()));
        status.terms()
                .ifPresent(terms -> terms.sources()
                        .forEach(json.putObject("terms")
                                .put("action", text(terms.action()))
                                .put("after", Text.duration(terms.after()))
                                .put("keepFor", Text.duration(terms.keepFor()))
                                .putArray("policies")::add));
        status.workloads().ifPresent(impact -> json.set("workloads", impact.write()));
        ArrayNode pools = json.putArray("pools");
        status.pools()
                .forEach((name, workers) -> pools.addObject().put("name", name).put("workers", workers));
        ArrayNode originals = json.putArray("originals");
        for (OutageStatus.Original original : status.originals()) {
            ObjectNode entry = originals
                    .addObject()
                    .put("name", original.name())
                    .put("pool", original.pool())
                    .put("state", text(original.state()));
            original.left().ifPresent(time -> entry.put("left", time.toString()));
        }
        ArrayNode replacements = json.putArray("replacements");
        status.replacements()
                .forEach((name, pool) ->
                        replacements.addObject().put("name", name).put("pool", pool));
        return json.set("timeline", write(status.timeline()));
    }

    public static ArrayNode write(List<OutageStatus.Step> steps) {
        ArrayNode timeline = Json.array();
        steps.forEach(step -> timeline.addObject()
                .put("time", step.time().toString())
                .put("step", step.step())
                .put("message", step.message()));
        return timeline;
    }

    /** As the object spells a constant: Recovering. */
    public static String text(Enum<?> constant) {
        return constant.name().charAt(0) + constant.name().substring(1).toLowerCase(Locale.ROOT);
    }

    private static @Nullable String text(Optional<Instant> time) {
        return time.map(Instant::toString).orElse(null);
    }

    /** One that was restored without its status is over. Evidence opens another, if the domain is still out. */
    private static OutageStatus status(JsonNode json, Instant since) {
        Map<String, Integer> pools = new TreeMap<>();
        named(json, "pools")
                .forEach(pool -> pools.put(
                        Json.shortText(pool, "name"), pool.path("workers").asInt()));
        Map<String, String> replacements = new TreeMap<>();
        named(json, "replacements")
                .forEach(one -> replacements.put(Json.shortText(one, "name"), Json.sharedText(one, "pool")));
        return new OutageStatus(
                constant(json, "phase", OutageStatus.Phase.OVER),
                Json.instant(json.path("phaseSince")).orElse(since),
                Json.instant(json.path("back")),
                Optional.of(json.path("terms")).filter(JsonNode::isObject).map(OutageFormat::terms),
                Json.instant(json.at("/shift/since"))
                        .map(began -> new OutageStatus.Shift(
                                Json.shortText(json.path("shift"), "terms"),
                                began,
                                json.at("/shift/ended").booleanValue())),
                pools,
                named(json, "originals")
                        .map(one -> new OutageStatus.Original(
                                Json.shortText(one, "name"),
                                Json.sharedText(one, "pool"),
                                constant(one, "state", OutageStatus.Original.State.DOWN),
                                Json.instant(one.path("left"))))
                        .toList(),
                replacements,
                shortage(json, "workersMissing"),
                Optional.of(json.path("workloads")).filter(JsonNode::isObject).map(WorkloadImpact::read),
                json.path("timeline")
                        .valueStream()
                        .limit(OutageStatus.MAX_STEPS)
                        .map(step -> new OutageStatus.Step(
                                Json.instant(step.path("time")).orElse(since),
                                Json.sharedText(step, "step"),
                                Json.text(step, "message")))
                        .toList());
    }

    static OutageStatus.Shortage shortage(JsonNode json, String count) {
        return new OutageStatus.Shortage(
                json.path(count).asInt(),
                Durations.parse(Json.text(json, "shortFor")).orElse(Duration.ZERO),
                Json.instant(json.path("shortSince")));
    }

    private static OutageStatus.Terms terms(JsonNode json) {
        PlacementPolicy.OutageSpec defaults = PlacementPolicy.NONE.outage();
        return new OutageStatus.Terms(
                constant(json, "action", defaults.action()),
                Durations.parse(Json.text(json, "after")).orElse(defaults.after()),
                Durations.parse(Json.text(json, "keepFor")).orElse(defaults.keepFor()),
                named(json, "policies").map(Json::text).toList());
    }

    private static Stream<JsonNode> named(JsonNode json, String list) {
        return json.path(list).valueStream().limit(OutageStatus.MAX_NAMES);
    }

    private static <E extends Enum<E>> E constant(JsonNode json, String field, E fallback) {
        return EnumSet.allOf(fallback.getDeclaringClass()).stream()
                .filter(constant -> text(constant).equals(Json.text(json, field)))
                .findFirst()
                .orElse(fallback);
    }
}
