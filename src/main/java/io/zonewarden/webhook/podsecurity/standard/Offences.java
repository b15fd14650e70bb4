package io.zonewarden.webhook.podsecurity.standard;

import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one check has found in one pod. Messages are built only for a pod that fails. */
final class Offences {
    private record Offence(Scope scope, String value, Fix fix) {}

    private final Check check;
    private final List<Offence> offences = new ArrayList<>();

    Offences(Check check) {
        this.check = check;
    }

    /** For a check whose message has two parts. */
    Offences another() {
        return new Offences(check);
    }

    /** Records a field of the scope that holds {@code value}, and must be set to {@code remedy}. */
    void add(Scope scope, String value, String remedy, String... field) {
        offences.add(new Offence(scope, value, new Fix(scope.pathTo(field), remedy)));
    }

    void addAnnotation(PodTemplate pod, String key) {
        String escaped = Json.text(pod.annotations(), key).replace("\\", "\\\\").replace("\"", "\\\"");
        Fix fix = new Fix(pod.pathToAnnotation(key), "runtime/default");
        offences.add(new Offence(pod, key + "=\"" + escaped + "\"", fix));
    }

    boolean isEmpty() {
        return offences.isEmpty();
    }

    /** Names of the offending containers, in the pod's order. */
    List<String> names() {
        List<String> names = new ArrayList<>();
        Container previous = null;
        for (Offence offence : offences) {
            if (offence.scope() instanceof Container container && !isSame(container, previous)) {
                names.add(container.name());
                previous = container;
            }
        }
        return names;
    }

    /** {@code containers "a", "b"}. */
    String containers() {
        return Wording.named("container", names());
    }

    /** {@code pod and container "a"}, or either half. */
    String setters() {
        boolean pod = offences.stream().anyMatch(offence -> offence.scope() instanceof PodTemplate);
        return Wording.join(" and ", pod ? "pod" : "", names().isEmpty() ? "" : containers());
    }

    List<String> values() {
        return offences.stream().map(Offence::value).toList();
    }

    List<String> sortedValues() {
        return List.copyOf(new TreeSet<>(values()));
    }

    Violation violation(String reason, String detail, Offences... more) {
        List<Fix> fixes = Stream.concat(Stream.of(this), Stream.of(more))
                .flatMap(part -> part.offences.stream())
                .map(Offence::fix)
                .toList();
        return new Violation(check, reason, detail, fixes);
    }

    private static boolean isSame(Container container, @Nullable Container other) {
        return other != null
                && container.index() == other.index()
                && container.list().equals(other.list());
    }
}
