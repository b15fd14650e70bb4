# cert-manager issues the certificate, and its CA injector keeps the caBundle. Install cert-manager first.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - certificates.yaml
patches:
  - path: deployment.yaml
  - target: {group: admissionregistration.k8s.io, kind: .*WebhookConfiguration, name: zonewarden}
    patch: |-
      kind: AnyOfTheTargets
      metadata:
        name: zonewarden
        annotations:
          cert-manager.io/inject-ca-from: $(ZONEWARDEN_SERVICE_NAMESPACE)/$(ZONEWARDEN_SERVICE)
configurations:
  - references.yaml
# kustomize calls vars deprecated, but replacements would run before your `namespace` and `namePrefix`, and miss them.
vars:
  - name: ZONEWARDEN_SERVICE
    objref: {apiVersion: v1, kind: Service, name: zonewarden}
  - name: ZONEWARDEN_SERVICE_NAMESPACE
    objref: {apiVersion: v1, kind: Service, name: zonewarden}
    fieldref: {fieldPath: metadata.namespace}
