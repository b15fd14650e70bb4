# Every replica exports the gauges of a Cluster's spread, hence `max by`. k8s/monitoring/plain-rules prints `spec`.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: zonewarden
  namespace: zonewarden-system
  labels:
    app.kubernetes.io/name: zonewarden
spec:
  groups:
    - name: zonewarden-clusters
      rules:
        - alert: ZonewardenClusterAtRisk
          # A rollout or a new Cluster may be at risk midway.
          expr: max by (namespace, cluster, risk) (zonewarden_cluster_at_risk) == 1
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: A Cluster may not survive the loss of one failure domain.
            description: The worst risk of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} is {{ $labels.risk }}.
            runbook: docs/operations.md#zonewardenclusteratrisk
        - alert: ZonewardenPoolSkewed
          # A rollout may be uneven midway.
          expr: max by (namespace, cluster, pool) (zonewarden_pool_skew) > 1
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: A pool's Machines are spread unevenly.
            description: >-
              {{ $labels.pool }} of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} has a skew of {{ $value }}.
            runbook: docs/operations.md#zonewardenpoolskewed
        - alert: ZonewardenQuorumAtRisk
          # A rollout has four members in three domains for a while.
          expr: max by (namespace, cluster) (zonewarden_quorum_at_risk) == 1
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: A control plane would not survive the loss of one failure domain.
            description: The quorum of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} depends on one domain.
            runbook: docs/operations.md#zonewardenquorumatrisk
        - alert: ZonewardenMachinesWithoutDomain
          expr: max by (namespace, cluster) (zonewarden_machines_without_domain) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: Machines have no failure domain.
            description: >-
              Machines of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} with no domain: {{ $value }}.
            runbook: docs/operations.md#zonewardenmachineswithoutdomain
        - alert: ZonewardenDomainOut
          expr: max by (namespace, cluster, domain) (zonewarden_domain_out) == 1
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: Most of a failure domain's Nodes are down.
            description: Domain {{ $labels.domain }} of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} is out.
            runbook: docs/operations.md#zonewardendomainout
        - alert: ZonewardenWorkloadsShort
          expr: max by (namespace, cluster, domain) (zonewarden_workloads_short) > 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: Applications still lack pods after the loss of a failure domain.
            description: >-
              Workloads of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} that are short since {{ $labels.domain }} went out: {{ $value }}.
            runbook: docs/operations.md#zonewardenworkloadsshort
        - alert: ZonewardenPodsNotLookedAfter
          expr: max by (namespace, cluster, domain) (zonewarden_workloads_unseen) == 1
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: A workload cluster cannot be read in an outage.
            description: The pods of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} are not moved off {{ $labels.domain }}.
            runbook: docs/operations.md#zonewardenpodsnotlookedafter
        - alert: ZonewardenDomainBackedOff
          expr: max by (namespace, cluster, domain) (zonewarden_domain_backoff_strikes) > 0
          for: 2m
          labels: {severity: warning}
          annotations:
            summary: New Machines are avoiding a failing domain.
            description: >-
              Domain {{ $labels.domain }} of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} is backed off, on strike {{ $value }}.
            runbook: docs/operations.md#zonewardendomainbackedoff
        - alert: ZonewardenInsufficientNodes
          expr: max by (namespace, cluster) (zonewarden_cluster_health{state="unhealthy"}) == 1
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: A Cluster lacks workers, and is not on its way to getting them.
            description: >-
              Cluster {{ $labels.namespace }}/{{ $labels.cluster }} is unhealthy; its condition SufficientNodes says why.
            runbook: docs/operations.md#zonewardeninsufficientnodes
        - alert: ZonewardenNodesUnknown
          expr: max by (namespace, cluster) (zonewarden_cluster_health{state="unknown"}) == 1
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: A Cluster's Nodes cannot be read.
            description: >-
              The health of Cluster {{ $labels.namespace }}/{{ $labels.cluster }} is unknown; its condition SufficientNodes says why.
            runbook: docs/operations.md#zonewardennodesunknown
    - name: zonewarden-service
      rules:
        - alert: ZonewardenDown
          # Every replica exports this series, whatever the job is called.
          expr: absent(zonewarden_leader)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of Zonewarden can be scraped.
            description: Webhooks that fail open are skipped, and those that fail closed refuse every request.
            runbook: docs/operations.md#zonewardendown
        - alert: ZonewardenNoLeader
          expr: max(zonewarden_leader) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: No replica of Zonewarden is the leader.
            description: Admission works, but nothing is reconciled and no health is judged.
            runbook: docs/operations.md#zonewardennoleader
        - alert: ZonewardenCacheStale
          expr: max by (instance, resource) (zonewarden_cache_stale) == 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A replica's view of the API server is not current.
            description: "{{ $labels.instance }} cannot keep up its watch of {{ $labels.resource }}."
            runbook: docs/operations.md#zonewardencachestale
        - alert: ZonewardenLedgerFallback
          expr: sum by (reason) (increase(zonewarden_ledger_fallbacks_total[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: Machines were placed without the reservation ledger.
            description: The ledger was {{ $labels.reason }}, so a burst of Machines may be spread unevenly.
            runbook: docs/operations.md#zonewardenledgerfallback
        - alert: ZonewardenReviewErrors
          expr: |
            sum by (webhook) (rate(zonewarden_reviews_total{outcome=~"error|malformed|lost"}[10m]))
              / sum by (webhook) (rate(zonewarden_reviews_total[10m])) > 0.01
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Admission reviews are failing.
            description: "{{ $value | humanizePercentage }} of the reviews at {{ $labels.webhook }} got no verdict."
            runbook: docs/operations.md#zonewardenreviewerrors
        - alert: ZonewardenRequestsShed
          expr: sum by (instance) (rate(zonewarden_requests_shed_total[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: A replica is refusing reviews because too many are in flight.
            description: "{{ $labels.instance }} keeps answering 429."
            runbook: docs/operations.md#zonewardenrequestsshed
        - alert: ZonewardenReconcileErrors
          expr: sum by (reconciler, namespace) (rate(zonewarden_reconciliations_total{result="error"}[10m])) > 0
          for: 20m
          labels: {severity: warning}
          annotations:
            summary: A reconciler keeps failing.
            description: >-
              The reconciler {{ $labels.reconciler }} keeps failing in the namespace {{ $labels.namespace }}.
            runbook: docs/operations.md#zonewardenreconcileerrors
        - alert: ZonewardenReviewsSlow
          expr: |
            histogram_quantile(0.99, sum by (webhook, le) (rate(zonewarden_review_duration_seconds_bucket[5m]))) > 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Admission reviews are slow.
            description: The 99th percentile at {{ $labels.webhook }} is {{ $value | humanizeDuration }}.
            runbook: docs/operations.md#zonewardenreviewsslow
        - alert: ZonewardenCertificateExpiring
          expr: min by (certificate) (zonewarden_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: A certificate has less than 14 days left.
            description: The certificate {{ $labels.certificate }} has not been renewed.
            runbook: docs/operations.md#zonewardencertificateexpiring
        - alert: ZonewardenCertificateAboutToExpire
          expr: min by (certificate) (zonewarden_certificate_expiry_timestamp_seconds) - time() < 2 * 86400
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: A certificate has less than 2 days left.
            description: The certificate {{ $labels.certificate }} has not been renewed.
            runbook: docs/operations.md#zonewardencertificateabouttoexpire
        - alert: ZonewardenCertificateStale
          expr: max by (certificate) (zonewarden_certificate_stale) == 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: A certificate cannot be reloaded, renewed or published.
            description: The certificate {{ $labels.certificate }} is stale; the log says why.
            runbook: docs/operations.md#zonewardencertificatestale
        - alert: ZonewardenRegistrationBroken
          expr: max by (registration, reason) (zonewarden_registration_broken) == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The API server cannot call the webhooks.
            description: The {{ $labels.registration }} registration is broken ({{ $labels.reason }}); run zonewarden doctor.
            runbook: docs/operations.md#zonewardenregistrationbroken
