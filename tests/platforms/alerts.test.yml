# For `promtool test rules`. Each rule has a rig that must raise it, and others that come close and must not.
rule_files: [../../docs/monitoring/alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="lendwatt",instance="gone"}', values: "1x5 0x5" }
      - { series: 'up{job="lendwatt",instance="restarting"}', values: "1x9 0" }
      - { series: 'up{job="other",instance="other"}', values: "0x10" }
      - { series: 'lendwatt_healthy{instance="no-pool"}', values: "1 0x10" }
      - { series: 'lendwatt_healthy{instance="reconnecting"}', values: "1x7 0x2" }
    alert_rule_test:
      - eval_time: 10m
        alertname: LendwattRigDown
        exp_alerts:
          - exp_labels: { severity: critical, job: lendwatt, instance: gone }
            exp_annotations: { summary: gone does not answer. }
      - eval_time: 10m
        alertname: LendwattNotWorking
        exp_alerts:
          - exp_labels: { severity: critical, instance: no-pool }
            exp_annotations: { summary: no-pool has no work or no GPU. Its /health says why. }

  - interval: 1m
    input_series:
      - { series: 'lendwatt_shares_accepted_total{instance="unpaid"}', values: "7x40" }
      - { series: 'lendwatt_solutions_sent_total{instance="unpaid"}', values: "0x40" }
      - { series: 'miner_hashes_total{instance="unpaid"}', values: "0+1000x40" }
      - { series: 'lendwatt_difficulty{instance="unpaid"}', values: "1000x40" }
      - { series: 'lendwatt_shares_accepted_total{instance="slow"}', values: "7x40" }
      - { series: 'lendwatt_solutions_sent_total{instance="slow"}', values: "0x40" }
      - { series: 'miner_hashes_total{instance="slow"}', values: "0+100x40" }
      - { series: 'lendwatt_difficulty{instance="slow"}', values: "1000x40" }
      - { series: 'lendwatt_shares_accepted_total{instance="on-a-node"}', values: "0x40" }
      - { series: 'lendwatt_solutions_sent_total{instance="on-a-node"}', values: "0+1x40" }
      - { series: 'miner_hashes_total{instance="on-a-node"}', values: "0+1000x40" }
      - { series: 'lendwatt_difficulty{instance="on-a-node"}', values: "1000x40" }
    alert_rule_test:
      - eval_time: 40m
        alertname: LendwattNoShares
        exp_alerts:
          - exp_labels: { severity: critical, instance: unpaid }
            exp_annotations: { summary: unpaid has had no share accepted for 30 minutes. }

  - interval: 1m
    input_series:
      - { series: 'miner_gpu_devices{instance="short"}', values: "3x3 2x9" }
      - { series: 'miner_active_jobs{instance="short"}', values: "1x13" }
      - { series: 'miner_gpu_devices{instance="paused"}', values: "3x3 0x9" }
      - { series: 'miner_active_jobs{instance="paused"}', values: "1x3 0x9" }
      - { series: 'lendwatt_device_celsius{instance="rig",bus="01",device="RTX",place="0"}', values: "90x13" }
      - { series: 'lendwatt_device_celsius{instance="rig",bus="02",device="RTX",place="1"}', values: "85x13" }
    alert_rule_test:
      - eval_time: 12m
        alertname: LendwattCardLost
        exp_alerts:
          - exp_labels: { severity: critical, instance: short }
            exp_annotations: { summary: "short has lost a card, and mines with 2." }
      - eval_time: 12m
        alertname: LendwattCardHot
        exp_alerts:
          - exp_labels: { severity: warning, instance: rig, bus: "01", device: RTX }
            exp_annotations: { summary: The RTX at 01 in rig is at 90 °C. }

  - interval: 1m
    input_series:
      - { series: 'lendwatt_shares_accepted_total{instance="refused"}', values: "0+20x40" }
      - { series: 'lendwatt_solutions_sent_total{instance="refused"}', values: "0x40" }
      - { series: 'lendwatt_shares_rejected_total{instance="refused"}', values: "0+1x40" }
      - { series: 'lendwatt_shares_stale_total{instance="refused"}', values: "0+1x40" }
      - { series: 'lendwatt_shares_accepted_total{instance="usual"}', values: "0+50x40" }
      - { series: 'lendwatt_solutions_sent_total{instance="usual"}', values: "0x40" }
      - { series: 'lendwatt_shares_rejected_total{instance="usual"}', values: "0x40" }
      - { series: 'lendwatt_shares_stale_total{instance="usual"}', values: "0+1x40" }
      - { series: 'lendwatt_shares_accepted_total{instance="one-late"}', values: "0x40" }
      - { series: 'lendwatt_solutions_sent_total{instance="one-late"}', values: "0x40" }
      - { series: 'lendwatt_shares_rejected_total{instance="one-late"}', values: "0x40" }
      - { series: 'lendwatt_shares_stale_total{instance="one-late"}', values: "0x20 1x19" }
    alert_rule_test:
      - eval_time: 40m
        alertname: LendwattSharesRefused
        exp_alerts:
          - exp_labels: { severity: warning, instance: refused }
            exp_annotations: { summary: Over 5% of the shares of refused are rejected or stale. }
