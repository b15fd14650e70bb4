# The restricted Pod Security Standard for Linux pods, as OPA's default decision.
package system

spec := input.request.object.spec

containers contains c if {
	some list in ["containers", "initContainers", "ephemeralContainers"]
	some c in spec[list]
}

contexts contains [c.name, c.securityContext] if some c in containers

contexts contains ["the pod", spec.securityContext]

profiles := {"RuntimeDefault", "Localhost"}

volume_fields := {"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret"}

safe_sysctls := {
	"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range",
	"net.ipv4.ip_unprivileged_port_start", "net.ipv4.ip_local_reserved_ports", "net.ipv4.tcp_keepalive_time",
	"net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_rmem",
	"net.ipv4.tcp_wmem",
}

deny contains field if {
	some field in ["hostNetwork", "hostPID", "hostIPC"]
	spec[field]
}

deny contains sprintf("volume %s", [v.name]) if {
	some v in spec.volumes
	count(object.keys(v) - volume_fields) > 0
}

deny contains sprintf("sysctl %s", [s.name]) if {
	some s in spec.securityContext.sysctls
	not s.name in safe_sysctls
}

deny contains sprintf("annotation %s", [key]) if {
	some key, value in input.request.object.metadata.annotations
	startswith(key, "container.apparmor.security.beta.kubernetes.io/")
	not regex.match(`^(runtime/default|localhost/.*|)$`, value)
}

deny contains sprintf("%s: %s", [name, fault]) if {
	some [name, context] in contexts
	some fault in context_faults(context)
}

context_faults(s) := {fault |
	some fault, found in {
		"privileged": object.get(s, "privileged", false),
		"hostProcess": object.get(s, ["windowsOptions", "hostProcess"], false),
		"procMount": object.get(s, "procMount", "Default") != "Default",
		"runAsUser": object.get(s, "runAsUser", 1) == 0,
		"runAsNonRoot": object.get(s, "runAsNonRoot", true) == false,
		"seccompProfile": object.get(s, ["seccompProfile", "type"], "") == "Unconfined",
		"appArmorProfile": object.get(s, ["appArmorProfile", "type"], "") == "Unconfined",
	}
	found
}

deny contains sprintf("%s: seLinuxOptions", [name]) if {
	some [name, context] in contexts
	some field, value in context.seLinuxOptions
	field != "level"
	not value in {"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"}
}

deny contains sprintf("%s: hostPort", [c.name]) if {
	some c in containers
	c.ports[_].hostPort != 0
}

deny contains sprintf("%s: probe or lifecycle host", [c.name]) if {
	some c in containers
	some field in ["livenessProbe", "readinessProbe", "startupProbe"]
	c[field][_].host != ""
}

deny contains sprintf("%s: probe or lifecycle host", [c.name]) if {
	some c in containers
	c.lifecycle[_][_].host != ""
}

deny contains sprintf("%s: allowPrivilegeEscalation", [c.name]) if {
	some c in containers
	not c.securityContext.allowPrivilegeEscalation == false
}

deny contains sprintf("%s: must drop ALL", [c.name]) if {
	some c in containers
	not "ALL" in object.get(c, ["securityContext", "capabilities", "drop"], [])
}

deny contains sprintf("%s: adds a capability", [c.name]) if {
	some c in containers
	c.securityContext.capabilities.add[_] != "NET_BIND_SERVICE"
}

deny contains sprintf("%s: runAsNonRoot", [c.name]) if {
	not spec.securityContext.runAsNonRoot
	some c in containers
	not c.securityContext.runAsNonRoot
}

deny contains sprintf("%s: seccompProfile", [c.name]) if {
	not object.get(spec, ["securityContext", "seccompProfile", "type"], "") in profiles
	some c in containers
	not object.get(c, ["securityContext", "seccompProfile", "type"], "") in profiles
}

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": count(deny) == 0, "status": {"message": concat(", ", deny)}},
}
