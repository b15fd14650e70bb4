# See docs/validation.md. The launcher builds the program on its first run, which needs a JDK and Maven.
- id: zonewarden-check
  name: zonewarden check
  description: Checks Cluster API objects, Pharos files, Pods and workloads.
  # A commit may well touch only files that have no rules.
  entry: zonewarden check --off nothing-checked
  language: script
  files: \.(ya?ml|json)$
  # One process, so that a Namespace in one file sets the level of a workload in another.
  require_serial: true
