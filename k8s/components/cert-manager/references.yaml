# The fields that must follow a `namespace`, `namePrefix` or `nameSuffix`.
nameReference:
  - kind: Issuer
    group: cert-manager.io
    fieldSpecs:
      - {kind: Certificate, group: cert-manager.io, path: spec/issuerRef/name}
varReference:
  - {kind: Certificate, group: cert-manager.io, path: spec/dnsNames}
