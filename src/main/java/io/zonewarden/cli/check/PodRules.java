package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.Template;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.podsecurity.NamespacePolicy;
import io.zonewarden.webhook.podsecurity.PodSecurity;
import io.zonewarden.webhook.podsecurity.standard.Check;
import io.zonewarden.webhook.podsecurity.standard.Fix;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Pod security as findings. */
final class PodRules {
    private static final String DEFAULT_LEVEL = "ZONEWARDEN_POD_SECURITY_DEFAULT_ENFORCE";
    private static final String LABEL_PREFIX = "pod-security.kubernetes.io/";
    private static final String ENFORCE = LABEL_PREFIX + "enforce";
    private static final Comparator<NamespacePolicy> STRICTNESS = Comparator.comparing(
                    (NamespacePolicy policy) -> policy.enforce().level())
            .thenComparing(policy -> policy.warn().level());

    /** Bounds the comparison of each violation with each field of the wrong type. */
    private static final int MOST_UNREADABLE = 100;

    private static final int MOST_FIXES_SHOWN = 5;
    private static final int LONGEST_SUMMARY = 1000;

    /** What a Namespace asks for, as far as its labels are known. */
    private record Asked(NamespacePolicy policy, boolean setsLevel, boolean levelIsUnknown) {}

    private final CheckOptions options;
    private final PodSecurity security;
    private final NamespacePolicy unlabelled;
    private final ObjectIndex<Asked> namespaces = new ObjectIndex<>();

    /** By kind and name, and by kind alone. */
    private final ObjectIndex<String> workloadNamespaces = new ObjectIndex<>();

    PodRules(CheckOptions options, PodSecurity security) {
        this.options = options;
        this.security = security;
        this.unlabelled = security.policyOf(Json.object());
    }

    /** The service enforces nothing by default, but a check that passes every pod would be of no use. */
    static PodSecurity securityIn(Environment environment) {
        Map<String, String> variables = new HashMap<>(environment.variables());
        variables.put(DEFAULT_LEVEL, environment.text(DEFAULT_LEVEL).orElse("baseline"));
        return new PodSecurity(new Environment(variables));
    }

    /** Whether a Namespace's labels say something about pod security. */
    static boolean hasLabels(JsonNode namespace) {
        return labels(namespace).findAny().isPresent();
    }

    /** Whether the finding is about a field of a pod, so that an unknown value there may hide a violation. */
    static boolean decidesSecurity(DocumentType type, Finding finding) {
        String path = finding.path().toString();
        return (type == DocumentType.WORKLOAD
                        && !Set.of("metadata.name", "metadata.namespace").contains(path))
                || (type == DocumentType.ZONEWARDEN && path.startsWith("spec.template.spec.template.spec."));
    }

    void indexWorkload(JsonNode workload, Origin origin) {
        if (origin.build().isPresent() && !origin.isPatch()) {
            for (String name : List.of(Key.of(workload).name(), "")) {
                workloadNamespaces.put(
                        new ObjectIndex.Id(Json.text(workload, "kind"), "", name),
                        origin,
                        origin.namespaceOf(workload),
                        false);
            }
        }
    }

    /** A patch with a target needs no namespace, nor even the right name, so it takes that of its workload. */
    String namespaceOf(JsonNode workload, Origin origin) {
        if (!origin.isPatch() || !Key.of(workload).namespace().isEmpty()) {
            return origin.namespaceOf(workload);
        }
        return Stream.of(Key.of(workload).name(), "")
                .map(name ->
                        workloadNamespaces.nearest(new ObjectIndex.Id(Json.text(workload, "kind"), "", name), origin))
                .filter(ObjectIndex.Match::sameEnvironment)
                .flatMap(match -> match.only().stream())
                .findFirst()
                .orElse(origin.namespaceOf(workload));
    }

    void indexNamespace(JsonNode namespace, Origin origin) {
        // A patch that leaves the level alone must not hide its base's.
        if (origin.isPatch() && !namespace.at("/metadata/labels").has(ENFORCE)) {
            return;
        }
        ObjectNode known = Json.object();
        ObjectNode knownLabels = known.withObject("/metadata/labels");
        labels(namespace)
                .filter(label -> Template.in(label.getValue().asText()).isEmpty())
                .forEach(label -> knownLabels.set(label.getKey(), label.getValue()));
        boolean levelIsUnknown = namespace.at("/metadata/labels").has(ENFORCE) && !knownLabels.has(ENFORCE);
        namespaces.put(
                namespaceId(origin.imposedNamespace().orElse(Key.of(namespace).name())),
                origin,
                new Asked(security.policyOf(known), knownLabels.has(ENFORCE), levelIsUnknown),
                origin.mayPatch(namespace, List.of(ENFORCE)));
    }

    List<Finding> checkLabels(JsonNode namespace) {
        Findings findings = new Findings(namespace);
        security.policyOf(namespace)
                .badLabels()
                .forEach(cause -> findings.add(
                        Rule.INVALID_VALUE,
                        FieldPath.of("metadata", "labels", cause.field().replaceAll("^.*\\[|]$", "")),
                        cause.message()));
        return findings.list();
    }

    /** @param object a Pod or a workload */
    List<Finding> check(JsonNode object, String namespace, Origin origin) {
        Findings findings = new Findings(object);
        PodFields.check(findings, PodSecurity.template(object).orElseThrow());
        List<FieldPath> unreadable = findings.list().stream()
                .limit(MOST_UNREADABLE)
                .map(Finding::path)
                .toList();
        ObjectIndex.Match<Asked> match = namespaces.nearest(namespaceId(namespace), origin);
        NamespacePolicy asked =
                match.values().stream().map(Asked::policy).max(STRICTNESS).orElse(unlabelled);
        // A patch answers only for the fields that it sets, and a value that is not known violates nothing.
        Predicate<FieldPath> answersFor =
                path -> (!origin.isPatch() || !path.in(object).isMissingNode())
                        && unreadable.stream().noneMatch(field -> hides(field, path, object))
                        && !findings.reportPlaceholder(path);
        Stream<Finding> violations = violations(object, namespace, asked, answersFor).stream();
        if (options.level().isEmpty() && match.patched()) {
            violations = violations.map(found -> found.excused(Origin.MAY_BE_PATCHED));
        } else if (options.level().isEmpty()
                && match.only().filter(Asked::levelIsUnknown).isPresent()) {
            violations = violations.map(found -> found.excused(
                    "only a warning, as its Namespace's level is not known; give it with --var or --level"));
        } else if (options.level().isEmpty()
                && asked.equals(unlabelled)
                && match.values().stream().noneMatch(Asked::setsLevel)) {
            violations = violations.map(found ->
                    found.noting("this is the default level; a Namespace in the input, or --level, can set another for "
                            + Findings.quote(namespace)));
        }
        findings.addAll(violations.toList());
        if (match.patched()
                || origin.patchesFor(object)
                        .anyMatch(patch ->
                                patch.opaque() && !Collections.disjoint(patch.fields(), PodFields.SENSITIVE))) {
            findings.add(
                    Rule.NOT_CHECKED,
                    FieldPath.ROOT,
                    "a kustomization changes this pod's security settings or its Namespace's level; pass --render to check the result");
        }
        return findings.list();
    }

    private List<Finding> violations(
            JsonNode object, String namespace, NamespacePolicy asked, Predicate<FieldPath> answersFor) {
        Policy enforce = new Policy(
                options.level().orElse(asked.enforce().level()),
                options.version().orElse(asked.enforce().version()));
        boolean fill = options.withDefaults() && (options.level().isPresent() || asked.fillsDefaults());
        PodTemplate pod = PodSecurity.template(
                        fill ? security.withDefaults(namespace, object, enforce.version()) : object)
                .orElseThrow();
        List<Finding> findings = new ArrayList<>();
        Set<Check> failed = EnumSet.noneOf(Check.class);
        for (Violation violation : security.violations(namespace, pod, enforce)) {
            failed.add(violation.check());
            finding(object, enforce, violation, answersFor).ifPresent(findings::add);
        }
        if (options.level().isEmpty() && asked.warn().level().stricterThan(enforce.level())) {
            Policy warn = new Policy(
                    asked.warn().level(), options.version().orElse(asked.warn().version()));
            security.violations(namespace, pod, warn).stream()
                    .filter(violation -> !failed.contains(violation.check()))
                    .flatMap(violation -> finding(object, warn, violation, answersFor).stream())
                    .forEach(finding -> findings.add(finding.asWarning()));
        }
        return findings;
    }

    private static Optional<Finding> finding(
            JsonNode object, Policy policy, Violation violation, Predicate<FieldPath> answersFor) {
        List<Fix> fixes = violation.fixes().stream()
                .filter(fix -> answersFor.test(pathOf(object, fix)))
                .toList();
        if (fixes.isEmpty()) {
            return Optional.empty();
        }
        String remedy = fixes.stream().limit(MOST_FIXES_SHOWN).map(Fix::advice).collect(Collectors.joining("; "));
        String more = fixes.size() > MOST_FIXES_SHOWN ? "; and " + (fixes.size() - MOST_FIXES_SHOWN) + " more" : "";
        return Optional.of(new Finding(
                Rule.POD_SECURITY,
                pathOf(object, fixes.get(0)),
                "violates PodSecurity \"" + policy + "\": " + Text.truncate(violation.summary(), LONGEST_SUMMARY) + "; "
                        + remedy + more,
                violation.check().id()));
    }

    /** Whether a field that cannot be read lies above this one, or is the pod's setting that an absent one inherits. */
    private static boolean hides(FieldPath unreadable, FieldPath field, JsonNode object) {
        List<FieldPath.Step> above = unreadable.steps();
        List<FieldPath.Step> steps = field.steps();
        boolean ofPod = above.stream().noneMatch(FieldPath.Index.class::isInstance);
        return Collections.indexOfSubList(steps, above) == 0
                || (ofPod && field.in(object).isMissingNode() && steps.contains(above.get(above.size() - 1)));
    }

    private static Stream<Map.Entry<String, JsonNode>> labels(JsonNode namespace) {
        return namespace
                .at("/metadata/labels")
                .propertyStream()
                .filter(label -> label.getKey().startsWith(LABEL_PREFIX)
                        || label.getKey().equals("zonewarden.io/pod-defaults"));
    }

    private static ObjectIndex.Id namespaceId(String name) {
        return new ObjectIndex.Id("Namespace", "", name);
    }

    private static FieldPath pathOf(JsonNode object, Fix fix) {
        FieldPath path = FieldPath.ROOT;
        for (String step : fix.path()) {
            boolean index = path.in(object).isArray() && step.matches("\\d{1,9}");
            path = index ? path.item(Integer.parseInt(step)) : path.child(step);
        }
        return path;
    }
}
