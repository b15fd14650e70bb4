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
          cert-manager.io/inject-ca-from: zonewarden-system/zonewarden
