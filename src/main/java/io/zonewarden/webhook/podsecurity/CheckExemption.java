package io.zonewarden.webhook.podsecurity;

import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.text.NameSyntax;
import io.zonewarden.webhook.podsecurity.standard.Check;
import io.zonewarden.webhook.podsecurity.standard.Container;
import io.zonewarden.webhook.podsecurity.standard.ExemptChecks;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An exemption from one check, written {@code CHECK [namespace=NAME] [image=IMAGE]}.
 *
 * @param namespace "" for every namespace
 * @param image "" for the whole pod
 */
record CheckExemption(Check check, String namespace, String image) {
    private static final Pattern IMAGE = Pattern.compile("\\w[\\w.:/@-]*(/\\*)?");
    private static final Pattern TAG_OR_DIGEST = Pattern.compile("[:@][^/]+");

    static CheckExemption parse(String variable, String text) {
        Function<String, ConfigurationException> error = remedy -> new ConfigurationException(variable, text, remedy);
        String[] words = text.split("\\s+");
        Check check = Check.withId(words[0])
                .orElseThrow(() -> error.apply("start with one of "
                        + Stream.of(Check.values()).map(Check::id).collect(Collectors.joining(", "))));
        Map<String, String> terms = new HashMap<>();
        for (int i = 1; i < words.length; i++) {
            String[] term = words[i].split("=", 2);
            boolean known = term.length == 2 && (term[0].equals("namespace") || term[0].equals("image"));
            if (!known || terms.put(term[0], term[1]) != null) {
                throw error.apply(
                        "write CHECK namespace=NAME image=IMAGE, each term at most once, and one exemption a line");
            }
        }
        String namespace = terms.get("namespace");
        String image = terms.get("image");
        if (terms.isEmpty()) {
            throw error.apply("add namespace=NAME, image=IMAGE or both");
        }
        if (namespace != null && !NameSyntax.isDnsLabel(namespace)) {
            throw error.apply("namespace= takes the exact name of one namespace");
        }
        if (image != null && !IMAGE.matcher(image).matches()) {
            throw error.apply(
                    "image= takes a repository, with or without a tag or digest, or a prefix that ends in /*");
        }
        if (image != null && !check.readsContainers()) {
            throw error.apply(check.id() + " reads the pod's own fields, and an image exempts only its container;"
                    + " use namespace= alone");
        }
        return new CheckExemption(
                check, Objects.requireNonNullElse(namespace, ""), Objects.requireNonNullElse(image, ""));
    }

    /** The exemptions among these that hold in a namespace. */
    static ExemptChecks in(String namespace, List<CheckExemption> all) {
        if (all.isEmpty()) {
            return ExemptChecks.NONE;
        }
        Set<Check> pods = EnumSet.noneOf(Check.class);
        Map<Check, Predicate<Container>> containers = new EnumMap<>(Check.class);
        for (CheckExemption exemption : all) {
            boolean here = exemption.namespace.isEmpty() || exemption.namespace.equals(namespace);
            if (here && exemption.image.isEmpty()) {
                pods.add(exemption.check);
            } else if (here) {
                containers.merge(exemption.check, container -> exemption.matches(container.image()), Predicate::or);
            }
        }
        return new ExemptChecks(pods, containers);
    }

    boolean matches(String candidate) {
        if (image.endsWith("/*")) {
            return candidate.regionMatches(0, image, 0, image.length() - 1);
        }
        if (!candidate.startsWith(image)) {
            return false;
        }
        // A digest overrides a tag, so an exempt tag followed by a digest is another image.
        boolean pinned = image.indexOf(':', image.lastIndexOf('/') + 1) >= 0;
        String rest = candidate.substring(image.length());
        return rest.isEmpty() || (!pinned && TAG_OR_DIGEST.matcher(rest).matches());
    }
}
