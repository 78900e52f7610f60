global:
  scrape_interval: 5s

scrape_configs:
  - job_name: swissagg
    authorization:
      credentials_file: /tmp/token
    static_configs:
      - targets: ["swissagg:8080"]
