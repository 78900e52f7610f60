# SWISSAGG_TOKEN=… docker compose -f docker/compose.yaml up --build
# docs/deployment.md describes the profiles.

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-token: &token
  SWISSAGG_TOKEN: ${SWISSAGG_TOKEN:?Set SWISSAGG_TOKEN to a long random secret}

services:
  swissagg:
    <<: *confined
    build: ..
    image: swissagg
    environment: *token
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - data:/var/lib/swissagg/data
      # A volume, since files on a tmpfs would count as the memory that spilling is meant to free.
      - spill:/var/lib/swissagg/spill
    # The service takes its thread count and its memory budget from these.
    cpus: 2
    mem_limit: 4g
    memswap_limit: 4g
    pids_limit: 256
    init: true
    restart: unless-stopped
    # Longer than the service's own shutdown timeout.
    stop_grace_period: 30s
    logging:
      driver: local

  prometheus:
    <<: *confined
    profiles: [metrics]
    image: prom/prometheus:v3.5.0
    environment: *token
    # Prometheus reads a token from a file, and not from a variable.
    entrypoint:
      - /bin/sh
      - -c
      - >-
        printf %s "$$SWISSAGG_TOKEN" > /tmp/token &&
        exec prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
    ports: ["127.0.0.1:9090:9090"]
    tmpfs: [/tmp]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - metrics:/prometheus
    mem_limit: 512m
    restart: unless-stopped

  load:
    <<: *confined
    profiles: [load]
    build:
      context: ..
      target: load
    environment: *token
    command: ["http://swissagg:8080", "10"]
    mem_limit: 512m
    depends_on:
      swissagg:
        condition: service_healthy

volumes:
  data:
  spill:
  metrics:
