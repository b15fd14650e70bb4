package io.zonewarden.webhook.clusterspec.findings;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Every rule. Users' configuration holds the ids, so a constant is never renamed. docs/validation.md explains each. */
public enum Rule {
    CIDR_INVALID(Severity.ERROR, "A range is not in CIDR notation."),
    CIDR_HOST_BITS(Severity.WARNING, "A range has host bits set."),
    CIDR_TOO_SMALL(Severity.WARNING, "A range is too small to be of use."),
    SERVICE_CIDR_TOO_WIDE(Severity.WARNING, "A service range is wider than kubeadm accepts."),
    PODS_IN_SERVICES(Severity.ERROR, "A pod range equals a service range, or lies inside one."),
    SERVICES_IN_PODS(Severity.WARNING, "A service range lies strictly inside a pod range."),
    POD_CIDRS_OVERLAP(Severity.ERROR, "Two pod ranges overlap."),
    SERVICE_CIDR_COUNT(Severity.ERROR, "There is more than one service range of an IP family."),
    IP_FAMILY_MISMATCH(Severity.ERROR, "The pod and service ranges share no IP family."),
    ENDPOINT_INVALID(Severity.ERROR, "The API endpoint has a bad host or port."),
    ENDPOINT_IN_RANGE(Severity.ERROR, "The API endpoint lies inside a pod or service range."),
    SERVICE_DOMAIN_INVALID(Severity.ERROR, "The service domain is not a DNS name."),
    CIDR_CHANGED(Severity.ERROR, "A range of a provisioned Cluster was changed or removed."),
    PRIMARY_FAMILY_CHANGED(Severity.WARNING, "The first range of a provisioned Cluster is now of the other IP family."),
    FAILURE_DOMAIN_UNKNOWN(Severity.ERROR, "A failure domain is not among those that the Cluster publishes."),
    CONTROL_PLANE_EVEN(Severity.WARNING, "The control plane has an even number of replicas."),
    CONTROL_PLANE_QUORUM(Severity.WARNING, "The loss of one failure domain would take etcd's quorum."),
    NO_MASTER(Severity.ERROR, "No host is a master."),
    HOST_INVALID(Severity.ERROR, "A host's address is neither an IP address nor a host name."),
    HOST_DUPLICATE(Severity.ERROR, "Two hosts have the same address and SSH port."),
    HOST_IN_RANGE(Severity.ERROR, "A host's address lies inside the pod or service range."),
    DNS_REPLICAS(Severity.ERROR, "There are more DNS replicas than hosts."),
    CUSTOM_NETWORK_MANIFEST(Severity.ERROR, "A custom network has no manifests."),
    ETCD_KEY_PAIR(Severity.ERROR, "An etcd certificate lacks its key, or a key its certificate."),
    LABEL_INVALID(Severity.ERROR, "A label is not valid in Kubernetes."),
    TAINT_INVALID(Severity.ERROR, "A taint is not valid in Kubernetes."),
    MASTER_TAINT_DROPPED(Severity.WARNING, "A master's taints drop the default one."),
    KUBELET_READ_ONLY_PORT(Severity.WARNING, "The kubelet's unauthenticated port is open."),
    INSECURE_REGISTRY(Severity.WARNING, "A registry is used without verified TLS."),
    RUNTIME_CRI_O(Severity.WARNING, "A host uses cri-o, which Pharos no longer supports."),
    MISSING_FIELD(Severity.ERROR, "A required field is absent."),
    INVALID_VALUE(Severity.ERROR, "A value is of the wrong type, or not among those allowed."),
    UNKNOWN_KEY(Severity.WARNING, "A key is not known."),
    REPEATED_KEY(Severity.WARNING, "A key is written twice in one mapping."),
    UNRENDERED_TEMPLATE(Severity.ERROR, "The input is a template that has not been rendered."),
    POD_SECURITY(Severity.ERROR, "A Pod or a workload's template violates its Pod Security Standard."),
    SYNTAX(Severity.ERROR, "The input is not valid YAML or JSON."),
    INPUT_LIMIT(Severity.ERROR, "The input is past a limit of size, depth or aliases."),
    UNREADABLE(Severity.ERROR, "A file cannot be read."),
    POD_CIDR_SIZE(Severity.ERROR, "A pod range is wider or narrower than kubeadm accepts."),
    POD_CIDR_COUNT(Severity.ERROR, "There is more than one pod range of an IP family."),
    NODE_NETWORK_IN_RANGE(Severity.ERROR, "The nodes' network lies inside a pod or service range."),
    API_SERVER_PORT(Severity.ERROR, "The API server's port is out of range."),
    SELECTOR_OTHER_DEPLOYMENT(Severity.ERROR, "A MachineDeployment selects the Machines of another name."),
    SELECTOR_MISMATCH(Severity.ERROR, "A selector does not match its template's labels."),
    CLUSTER_NAME_MISMATCH(Severity.ERROR, "An object and its template name different Clusters."),
    CONTROL_PLANE_REPLICAS(Severity.ERROR, "The control plane has no replicas, or a number that is refused."),
    VERSION_INVALID(Severity.ERROR, "A Kubernetes version is not a full semantic version."),
    VERSION_SKEW(Severity.ERROR, "Workers are newer than their control plane, or too far behind it."),
    NAME_INVALID(Severity.ERROR, "A name is empty, too long or used twice."),
    FAILURE_DOMAIN_EMPTY(Severity.ERROR, "A failure domain is an empty string."),
    FAILURE_DOMAINS_UNPUBLISHED(Severity.WARNING, "A failure domain is named in a Cluster that publishes none."),
    REFERENCE_KIND(Severity.WARNING, "A reference names a kind that is not a template."),
    REFERENCE_MISSING(Severity.WARNING, "A reference names none of the objects beside it."),
    TOPOLOGY_UNKNOWN(
            Severity.ERROR, "A topology names a variable or a worker class that its ClusterClass does not have."),
    API_VERSION_MISSPELT(Severity.WARNING, "A known kind has an apiVersion that does not serve it."),
    NOTHING_CHECKED(Severity.WARNING, "No document of the input has a rule."),
    NOT_CHECKED(Severity.NOTICE, "A template, a value or a file was left unchecked.");

    private final String id = name().toLowerCase(Locale.ROOT).replace('_', '-');
    private final Severity severity;
    private final String summary;

    Rule(Severity severity, String summary) {
        this.severity = severity;
        this.summary = summary;
    }

    public static Optional<Rule> byId(String id) {
        return Arrays.stream(values()).filter(rule -> rule.id.equals(id)).findFirst();
    }

    /** What to tell someone who asked for an id that no rule has. */
    public static String remedyFor(String unknownId) {
        List<String> ids = Arrays.stream(values()).map(Rule::id).toList();
        return Spelling.closest(unknownId, ids)
                .map(id -> "did you mean " + id + "?")
                .orElse("use a rule id from docs/validation.md");
    }

    public String id() {
        return id;
    }

    public Severity severity() {
        return severity;
    }

    public String summary() {
        return summary;
    }
}
