# Alerts for a fleet of Lendwatt miners. Pausing a rig on purpose raises none.
groups:
  - name: lendwatt
    rules:
      - alert: LendwattRigDown
        expr: up{job="lendwatt"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: LendwattNotWorking
        expr: lendwatt_healthy == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has no work or no GPU. Its /health says why."

      # A rig that should have found ten shares finds none once in 22,000 times, so a slow one raises no false alarm.
      - alert: LendwattNoShares
        expr: |
          increase(lendwatt_shares_accepted_total[30m]) + increase(lendwatt_solutions_sent_total[30m]) == 0
          and increase(miner_hashes_total[30m]) > 10 * max_over_time(lendwatt_difficulty[30m])
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has had no share accepted for 30 minutes."

      # After you remove a card, this ends within a day.
      - alert: LendwattCardLost
        expr: |
          miner_gpu_devices < max_over_time(miner_gpu_devices[1d])
          and miner_active_jobs == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has lost a card, and mines with {{ $value }}."

      - alert: LendwattCardHot
        expr: max by (instance, bus, device) (lendwatt_device_celsius) > 85
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.device }} at {{ $labels.bus }} in {{ $labels.instance }} is at {{ $value }} °C."

      - alert: LendwattSharesRefused
        expr: |
          increase(lendwatt_shares_rejected_total[30m]) + increase(lendwatt_shares_stale_total[30m])
            > 3 + 0.05 * (increase(lendwatt_shares_accepted_total[30m]) + increase(lendwatt_solutions_sent_total[30m]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of the shares of {{ $labels.instance }} are rejected or stale."
