# Scrapes a fleet of Lendwatt miners. Start each with --metrics-host 0.0.0.0, and list it below.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The alerts and the dashboard look for this name.
  - job_name: lendwatt
    static_configs:
      - targets: ["rig1:9900", "rig2:9900"]

# To be told of alerts, name your Alertmanager:
# alerting:
#   alertmanagers:
#     - static_configs:
#         - targets: ["localhost:9093"]
