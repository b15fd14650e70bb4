# The fields that must follow a `namespace`, `namePrefix` or `nameSuffix`, beyond those that kustomize knows.
nameReference:
  - kind: Namespace
    fieldSpecs:
      - {kind: MutatingWebhookConfiguration, path: webhooks/namespaceSelector/matchExpressions/values}
      - {kind: ValidatingWebhookConfiguration, path: webhooks/namespaceSelector/matchExpressions/values}
  - kind: MutatingWebhookConfiguration
    fieldSpecs:
      - {kind: ClusterRole, path: rules/resourceNames}
      - {kind: Deployment, path: spec/template/metadata/annotations/zonewarden.io\/name}
