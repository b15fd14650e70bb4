# The main checks of the restricted standard, as a ValidatingAdmissionPolicy for the namespace "policy".
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: restricted}
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: policy}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  variables:
    - name: all
      expression: object.spec.containers + object.spec.?initContainers.orValue([])
  validations:
    - expression: >-
        !object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false) &&
        !object.spec.?hostIPC.orValue(false) && !object.spec.?securityContext.?sysctls.hasValue()
    - expression: >-
        object.spec.?volumes.orValue([]).all(v, has(v.configMap) || has(v.csi) || has(v.downwardAPI) ||
        has(v.emptyDir) || has(v.ephemeral) || has(v.persistentVolumeClaim) || has(v.projected) || has(v.secret))
    - expression: variables.all.all(c, c.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0))
    - expression: >-
        variables.all.all(c, !c.?securityContext.?privileged.orValue(false) &&
        !c.?securityContext.?allowPrivilegeEscalation.orValue(true) &&
        c.?securityContext.?procMount.orValue('Default') == 'Default' && !c.?securityContext.?seLinuxOptions.hasValue())
    - expression: >-
        variables.all.all(c, 'ALL' in c.?securityContext.?capabilities.?drop.orValue([]) &&
        c.?securityContext.?capabilities.?add.orValue([]).all(added, added == 'NET_BIND_SERVICE'))
    - expression: >-
        variables.all.all(c, c.?securityContext.?runAsNonRoot.or(object.spec.?securityContext.?runAsNonRoot).orValue(false) &&
        c.?securityContext.?runAsUser.or(object.spec.?securityContext.?runAsUser).orValue(1) != 0)
    - expression: >-
        variables.all.all(c, c.?securityContext.?seccompProfile.?type.or(object.spec.?securityContext.?seccompProfile.?type)
        .orValue('') in ['RuntimeDefault', 'Localhost'])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: restricted}
spec:
  policyName: restricted
  validationActions: [Deny]
