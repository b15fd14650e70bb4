package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.yaml.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The fields by which an InfraMachine fixes its own place. A Machine's domain that disagrees with one makes the launch
 * fail, or is untrue. The table is the resource pins.txt, followed by the user's rows.
 */
public final class Pins {
    private static final String VARIABLE = "ZONEWARDEN_PINS";

    public static final Pins BUILT_IN =
            new Pins(parse(Source.resource("/pins.txt").head().lines()));

    private final List<PinRule> rules;

    private Pins(List<PinRule> rules) {
        this.rules = rules;
    }

    public static Pins in(Environment environment) {
        return new Pins(Stream.concat(BUILT_IN.rules.stream(), parse(environment.list(VARIABLE).stream()).stream())
                .toList());
    }

    /**
     * Why the Machines of an InfraMachine, or of its template, cannot be spread, and the remedy.
     *
     * @param domains how many they would be spread over
     */
    public Optional<String> whyPinned(Reference reference, JsonNode object, int domains) {
        boolean template = reference.kind().endsWith("Template");
        String name = reference.kind() + " " + reference.key().name();
        return find(reference.kind(), object.at(template ? "/spec/template/spec" : "/spec"), domains)
                .map(field -> field.equals("spec")
                        ? name + " ignores failure domains"
                        : name + " pins its zone with " + (template ? "spec.template." : "") + field
                                + "; to have it spread, remove that field or lift the pin in " + VARIABLE);
    }

    private Optional<String> find(String kind, JsonNode spec, int domains) {
        List<PinRule> inForce = new ArrayList<>();
        for (PinRule rule : rules) {
            if (rule.appliesTo(kind) && rule.lifts()) {
                inForce.removeIf(earlier -> earlier.field().equals(rule.field()));
            } else if (rule.appliesTo(kind)) {
                inForce.add(rule);
            }
        }
        return inForce.stream()
                .filter(rule -> rule.pins(spec, domains))
                .map(PinRule::field)
                .findFirst();
    }

    private static List<PinRule> parse(Stream<String> rows) {
        return rows.filter(row -> !row.isBlank() && !row.startsWith("#"))
                .map(row ->
                        PinRule.parse(row).orElseThrow(() -> new ConfigurationException(VARIABLE, row, PinRule.FORM)))
                .toList();
    }
}
