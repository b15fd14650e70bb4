# Tests of the alerts, for `promtool test rules`. Each has series that must fire, and mostly a near miss beside them.
# rules.yaml is the output of ./plain-rules.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: ZonewardenClusterAtRisk
    interval: 1m
    input_series:
      - series: zonewarden_cluster_at_risk{namespace="team",cluster="prod",risk="no-room",instance="a"}
        values: 1x70
      - series: zonewarden_cluster_at_risk{namespace="team",cluster="prod",risk="no-room",instance="b"}
        values: 1x70
      - series: zonewarden_cluster_at_risk{namespace="team",cluster="safe",risk="none"}
        values: 0x70
      - series: zonewarden_cluster_at_risk{namespace="team",cluster="new",risk="single-control-plane"}
        values: 1x10 stale
    alert_rule_test:
      - {alertname: ZonewardenClusterAtRisk, eval_time: 59m, exp_alerts: []}
      - alertname: ZonewardenClusterAtRisk
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: prod, risk: no-room}
            exp_annotations:
              summary: A Cluster may not survive the loss of one failure domain.
              description: The worst risk of Cluster team/prod is no-room.
              runbook: docs/operations.md#zonewardenclusteratrisk
  - name: ZonewardenPoolSkewed
    interval: 1m
    input_series:
      - series: zonewarden_pool_skew{namespace="team",cluster="prod",pool="workers",instance="a"}
        values: 3x70
      - series: zonewarden_pool_skew{namespace="team",cluster="prod",pool="workers",instance="b"}
        values: 3x70
      - series: zonewarden_pool_skew{namespace="team",cluster="prod",pool="even"}
        values: 1x70
      - series: zonewarden_pool_skew{namespace="team",cluster="prod",pool="rolling"}
        values: 2x40 0x30
    alert_rule_test:
      - {alertname: ZonewardenPoolSkewed, eval_time: 59m, exp_alerts: []}
      - alertname: ZonewardenPoolSkewed
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: prod, pool: workers}
            exp_annotations:
              summary: A pool's Machines are spread unevenly.
              description: workers of Cluster team/prod has a skew of 3.
              runbook: docs/operations.md#zonewardenpoolskewed
  - name: ZonewardenQuorumAtRisk
    interval: 1m
    input_series:
      - series: zonewarden_quorum_at_risk{namespace="team",cluster="prod",instance="a"}
        values: 1x40
      - series: zonewarden_quorum_at_risk{namespace="team",cluster="prod",instance="b"}
        values: 1x40
      - series: zonewarden_quorum_at_risk{namespace="team",cluster="rolling"}
        values: 1x15 0x25
    alert_rule_test:
      - {alertname: ZonewardenQuorumAtRisk, eval_time: 29m, exp_alerts: []}
      - alertname: ZonewardenQuorumAtRisk
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: prod}
            exp_annotations:
              summary: A control plane would not survive the loss of one failure domain.
              description: The quorum of Cluster team/prod depends on one domain.
              runbook: docs/operations.md#zonewardenquorumatrisk
  - name: ZonewardenMachinesWithoutDomain
    interval: 1m
    input_series:
      - series: zonewarden_machines_without_domain{namespace="team",cluster="prod",instance="a"}
        values: 2x40
      - series: zonewarden_machines_without_domain{namespace="team",cluster="prod",instance="b"}
        values: 2x40
      - series: zonewarden_machines_without_domain{namespace="team",cluster="placed"}
        values: 0x40
    alert_rule_test:
      - {alertname: ZonewardenMachinesWithoutDomain, eval_time: 29m, exp_alerts: []}
      - alertname: ZonewardenMachinesWithoutDomain
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: prod}
            exp_annotations:
              summary: Machines have no failure domain.
              description: "Machines of Cluster team/prod with no domain: 2."
              runbook: docs/operations.md#zonewardenmachineswithoutdomain
  - name: ZonewardenDomainOut
    interval: 1m
    input_series:
      - series: zonewarden_domain_out{namespace="team",cluster="prod",domain="b"}
        values: 1x5
    alert_rule_test:
      - {alertname: ZonewardenDomainOut, eval_time: 0m, exp_alerts: []}
      - alertname: ZonewardenDomainOut
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: team, cluster: prod, domain: b}
            exp_annotations:
              summary: Most of a failure domain's Nodes are down.
              description: Domain b of Cluster team/prod is out.
              runbook: docs/operations.md#zonewardendomainout
  - name: ZonewardenWorkloadsShort
    interval: 1m
    input_series:
      - series: zonewarden_workloads_short{namespace="team",cluster="prod",domain="b"}
        values: 5 2x12
      - series: zonewarden_workloads_short{namespace="team",cluster="healed",domain="b"}
        values: 5 5 5 0x10
    alert_rule_test:
      - {alertname: ZonewardenWorkloadsShort, eval_time: 9m, exp_alerts: []}
      - alertname: ZonewardenWorkloadsShort
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: team, cluster: prod, domain: b}
            exp_annotations:
              summary: Applications still lack pods after the loss of a failure domain.
              description: "Workloads of Cluster team/prod that are short since b went out: 2."
              runbook: docs/operations.md#zonewardenworkloadsshort
  - name: ZonewardenPodsNotLookedAfter
    interval: 1m
    input_series:
      - series: zonewarden_workloads_unseen{namespace="team",cluster="prod",domain="b"}
        values: 1x5
    alert_rule_test:
      - {alertname: ZonewardenPodsNotLookedAfter, eval_time: 1m, exp_alerts: []}
      - alertname: ZonewardenPodsNotLookedAfter
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: team, cluster: prod, domain: b}
            exp_annotations:
              summary: A workload cluster cannot be read in an outage.
              description: The pods of Cluster team/prod are not moved off b.
              runbook: docs/operations.md#zonewardenpodsnotlookedafter
  - name: ZonewardenDomainBackedOff
    interval: 1m
    input_series:
      - series: zonewarden_domain_backoff_strikes{namespace="team",cluster="prod",domain="b",instance="a"}
        values: 2 2 stale
      - series: zonewarden_domain_backoff_strikes{namespace="team",cluster="prod",domain="b",instance="b"}
        values: _ _ 2 2
    alert_rule_test:
      - {alertname: ZonewardenDomainBackedOff, eval_time: 1m, exp_alerts: []}
      - alertname: ZonewardenDomainBackedOff
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: prod, domain: b}
            exp_annotations:
              summary: New Machines are avoiding a failing domain.
              description: Domain b of Cluster team/prod is backed off, on strike 2.
              runbook: docs/operations.md#zonewardendomainbackedoff
  - name: ZonewardenInsufficientNodes
    interval: 1m
    input_series:
      - series: zonewarden_cluster_health{namespace="team",cluster="prod",state="unhealthy"}
        values: 1x20
      - series: zonewarden_cluster_health{namespace="team",cluster="growing",state="progressing"}
        values: 1x20
      - series: zonewarden_cluster_health{namespace="team",cluster="growing",state="unhealthy"}
        values: 0x20
    alert_rule_test:
      - {alertname: ZonewardenInsufficientNodes, eval_time: 9m, exp_alerts: []}
      - alertname: ZonewardenInsufficientNodes
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: team, cluster: prod}
            exp_annotations:
              summary: A Cluster lacks workers, and is not on its way to getting them.
              description: Cluster team/prod is unhealthy; its condition SufficientNodes says why.
              runbook: docs/operations.md#zonewardeninsufficientnodes
  - name: ZonewardenNodesUnknown
    interval: 1m
    input_series:
      - series: zonewarden_cluster_health{namespace="team",cluster="prod",state="unknown"}
        values: 1x40
      - series: zonewarden_cluster_health{namespace="team",cluster="seen",state="unknown"}
        values: 0x40
    alert_rule_test:
      - {alertname: ZonewardenNodesUnknown, eval_time: 29m, exp_alerts: []}
      - alertname: ZonewardenNodesUnknown
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: team, cluster: prod}
            exp_annotations:
              summary: A Cluster's Nodes cannot be read.
              description: The health of Cluster team/prod is unknown; its condition SufficientNodes says why.
              runbook: docs/operations.md#zonewardennodesunknown
  - name: ZonewardenDown
    interval: 1m
    input_series:
      - series: zonewarden_leader{instance="a"}
        values: 1x4 stale
      - series: zonewarden_leader{instance="b"}
        values: 0x9 stale
    alert_rule_test:
      - {alertname: ZonewardenDown, eval_time: 14m, exp_alerts: []}
      - alertname: ZonewardenDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of Zonewarden can be scraped.
              description: Webhooks that fail open are skipped, and those that fail closed refuse every request.
              runbook: docs/operations.md#zonewardendown
  - name: ZonewardenNoLeader
    interval: 1m
    input_series:
      - series: zonewarden_leader{instance="a"}
        values: 1x9 0x10
      - series: zonewarden_leader{instance="b"}
        values: 0x20
    alert_rule_test:
      - {alertname: ZonewardenNoLeader, eval_time: 14m, exp_alerts: []}
      - alertname: ZonewardenNoLeader
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No replica of Zonewarden is the leader.
              description: Admission works, but nothing is reconciled and no health is judged.
              runbook: docs/operations.md#zonewardennoleader
  - name: ZonewardenCacheStale
    interval: 1m
    input_series:
      - series: zonewarden_cache_stale{instance="a",resource="machines"}
        values: 1x10
      - series: zonewarden_cache_stale{instance="b",resource="machines"}
        values: 1 1 0x8
    alert_rule_test:
      - {alertname: ZonewardenCacheStale, eval_time: 4m, exp_alerts: []}
      - alertname: ZonewardenCacheStale
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, resource: machines}
            exp_annotations:
              summary: A replica's view of the API server is not current.
              description: a cannot keep up its watch of machines.
              runbook: docs/operations.md#zonewardencachestale
  - name: ZonewardenLedgerFallback
    interval: 1m
    input_series:
      - series: zonewarden_ledger_fallbacks_total{reason="unavailable"}
        values: 0x9 1x20
      - series: zonewarden_ledger_fallbacks_total{reason="full"}
        values: 7x30
    alert_rule_test:
      - {alertname: ZonewardenLedgerFallback, eval_time: 9m, exp_alerts: []}
      - {alertname: ZonewardenLedgerFallback, eval_time: 26m, exp_alerts: []}
      - alertname: ZonewardenLedgerFallback
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, reason: unavailable}
            exp_annotations:
              summary: Machines were placed without the reservation ledger.
              description: The ledger was unavailable, so a burst of Machines may be spread unevenly.
              runbook: docs/operations.md#zonewardenledgerfallback
  - name: ZonewardenReviewErrors
    interval: 1m
    input_series:
      - series: zonewarden_reviews_total{webhook="/mutate/machines",outcome="error"}
        values: 0+10x20
      - series: zonewarden_reviews_total{webhook="/mutate/machines",outcome="patched"}
        values: 0+90x20
      - series: zonewarden_reviews_total{webhook="/validate/pods",outcome="error"}
        values: 0+1x20
      - series: zonewarden_reviews_total{webhook="/validate/pods",outcome="denied"}
        values: 0+999x20
    alert_rule_test:
      - {alertname: ZonewardenReviewErrors, eval_time: 5m, exp_alerts: []}
      - alertname: ZonewardenReviewErrors
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, webhook: /mutate/machines}
            exp_annotations:
              summary: Admission reviews are failing.
              description: 10% of the reviews at /mutate/machines got no verdict.
              runbook: docs/operations.md#zonewardenreviewerrors
  - name: ZonewardenRequestsShed
    interval: 1m
    input_series:
      - series: zonewarden_requests_shed_total{instance="a"}
        values: 0+5x20
      - series: zonewarden_requests_shed_total{instance="b"}
        values: 0 50x19
    alert_rule_test:
      - {alertname: ZonewardenRequestsShed, eval_time: 10m, exp_alerts: []}
      - alertname: ZonewardenRequestsShed
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: A replica is refusing reviews because too many are in flight.
              description: a keeps answering 429.
              runbook: docs/operations.md#zonewardenrequestsshed
  - name: ZonewardenReconcileErrors
    interval: 1m
    input_series:
      - series: zonewarden_reconciliations_total{reconciler="domains",namespace="team",result="error"}
        values: 0+1x30
      - series: zonewarden_reconciliations_total{reconciler="domains",namespace="busy",result="conflict"}
        values: 0+9x30
      - series: zonewarden_reconciliations_total{reconciler="domains",namespace="once",result="error"}
        values: 0 3x29
    alert_rule_test:
      - {alertname: ZonewardenReconcileErrors, eval_time: 20m, exp_alerts: []}
      - alertname: ZonewardenReconcileErrors
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, reconciler: domains, namespace: team}
            exp_annotations:
              summary: A reconciler keeps failing.
              description: The reconciler domains keeps failing in the namespace team.
              runbook: docs/operations.md#zonewardenreconcileerrors
  - name: ZonewardenReviewsSlow
    interval: 1m
    input_series:
      - series: zonewarden_review_duration_seconds_bucket{webhook="/mutate/machines",le="1.0"}
        values: 0+0x20
      - series: zonewarden_review_duration_seconds_bucket{webhook="/mutate/machines",le="2.5"}
        values: 0+100x20
      - series: zonewarden_review_duration_seconds_bucket{webhook="/mutate/machines",le="+Inf"}
        values: 0+100x20
      - series: zonewarden_review_duration_seconds_bucket{webhook="/validate/pods",le="1.0"}
        values: 0+995x20
      - series: zonewarden_review_duration_seconds_bucket{webhook="/validate/pods",le="2.5"}
        values: 0+1000x20
      - series: zonewarden_review_duration_seconds_bucket{webhook="/validate/pods",le="+Inf"}
        values: 0+1000x20
    alert_rule_test:
      - {alertname: ZonewardenReviewsSlow, eval_time: 10m, exp_alerts: []}
      - alertname: ZonewardenReviewsSlow
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, webhook: /mutate/machines}
            exp_annotations:
              summary: Admission reviews are slow.
              description: The 99th percentile at /mutate/machines is 2.485s.
              runbook: docs/operations.md#zonewardenreviewsslow
  - name: ZonewardenCertificateExpiring
    interval: 1m
    input_series:
      - series: zonewarden_certificate_expiry_timestamp_seconds{certificate="webhook",instance="a"}
        values: 1209870x20
      - series: zonewarden_certificate_expiry_timestamp_seconds{certificate="webhook",instance="b"}
        values: 7776000x20
      - series: zonewarden_certificate_expiry_timestamp_seconds{certificate="webhook-ca",instance="a"}
        values: 7776000x20
    alert_rule_test:
      - {alertname: ZonewardenCertificateExpiring, eval_time: 14m, exp_alerts: []}
      - alertname: ZonewardenCertificateExpiring
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, certificate: webhook}
            exp_annotations:
              summary: A certificate has less than 14 days left.
              description: The certificate webhook has not been renewed.
              runbook: docs/operations.md#zonewardencertificateexpiring
  - name: ZonewardenCertificateAboutToExpire
    interval: 1m
    input_series:
      - series: zonewarden_certificate_expiry_timestamp_seconds{certificate="webhook",instance="a"}
        values: 173070x20
      - series: zonewarden_certificate_expiry_timestamp_seconds{certificate="webhook",instance="b"}
        values: 7776000x20
      - series: zonewarden_certificate_expiry_timestamp_seconds{certificate="webhook-ca",instance="a"}
        values: 7776000x20
    alert_rule_test:
      - {alertname: ZonewardenCertificateAboutToExpire, eval_time: 14m, exp_alerts: []}
      - alertname: ZonewardenCertificateAboutToExpire
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, certificate: webhook}
            exp_annotations:
              summary: A certificate has less than 2 days left.
              description: The certificate webhook has not been renewed.
              runbook: docs/operations.md#zonewardencertificateabouttoexpire
  - name: ZonewardenCertificateStale
    interval: 1m
    input_series:
      - series: zonewarden_certificate_stale{certificate="webhook"}
        values: 1x20
      - series: zonewarden_certificate_stale{certificate="scheduler"}
        values: 1 0x19
    alert_rule_test:
      - {alertname: ZonewardenCertificateStale, eval_time: 9m, exp_alerts: []}
      - alertname: ZonewardenCertificateStale
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, certificate: webhook}
            exp_annotations:
              summary: A certificate cannot be reloaded, renewed or published.
              description: The certificate webhook is stale; the log says why.
              runbook: docs/operations.md#zonewardencertificatestale
  - name: ZonewardenRegistrationBroken
    interval: 1m
    input_series:
      - series: zonewarden_registration_broken{registration="mutating",reason="untrusted",instance="a"}
        values: 1x10
      - series: zonewarden_registration_broken{registration="mutating",reason="untrusted",instance="b"}
        values: 0x10
      # A first start.
      - series: zonewarden_registration_broken{registration="validating",reason="missing",instance="a"}
        values: 1 1 0x8
    alert_rule_test:
      - {alertname: ZonewardenRegistrationBroken, eval_time: 4m, exp_alerts: []}
      - alertname: ZonewardenRegistrationBroken
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, registration: mutating, reason: untrusted}
            exp_annotations:
              summary: The API server cannot call the webhooks.
              description: The mutating registration is broken (untrusted); run zonewarden doctor.
              runbook: docs/operations.md#zonewardenregistrationbroken
