# SWISSAGG_TOKEN=… docker compose -f docker/compose.yaml up --build
# docs/deployment.md describes the profiles.

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-token: &token
  SWISSAGG_TOKEN: ${SWISSAGG_TOKEN:?Set SWISSAGG_TOKEN to a long random secret}

x-spark: &spark
  <<: *confined
  profiles: [spark]
  build:
    context: ..
    dockerfile: docker/spark.Dockerfile
  # Shuffle files and copies of requests, on disk.
  volumes: [/tmp]
  mem_limit: 3g
  init: true
  restart: unless-stopped

x-spark-worker: &spark-worker
  <<: *spark
  command: >-
    spark-class org.apache.spark.deploy.worker.Worker
    --cores 2 --memory 2g --work-dir /tmp/work spark://spark-master:7077

services:
  swissagg: &swissagg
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

  # Spark runs any job that reaches it, so this profile publishes no port.
  spark-master:
    <<: *spark
    command: spark-class org.apache.spark.deploy.master.Master --host spark-master
    # Drivers run here too, and need a service to check their queries.
    environment:
      <<: *token
      MASTER: spark://spark-master:7077
      SPARK_LOCAL_HOSTNAME: spark-master
      SWISSAGG_URL: http://spark-swissagg-1:8080

  spark-worker-1:
    <<: *spark-worker
    environment:
      <<: *token
      SPARK_LOCAL_HOSTNAME: spark-worker-1
      SWISSAGG_URL: http://spark-swissagg-1:8080
    depends_on: [spark-master, spark-swissagg-1]

  spark-worker-2:
    <<: *spark-worker
    environment:
      <<: *token
      SPARK_LOCAL_HOSTNAME: spark-worker-2
      SWISSAGG_URL: http://spark-swissagg-2:8080
    depends_on: [spark-master, spark-swissagg-2]

  spark-swissagg-1: &spark-swissagg
    <<: *swissagg
    profiles: [spark]
    # Named after the service: two builds may not share a name.
    image: spark-swissagg-1
    ports: []
    volumes: [/var/lib/swissagg/data, /var/lib/swissagg/spill]

  spark-swissagg-2:
    <<: *spark-swissagg
    image: spark-swissagg-2

volumes:
  data:
  spill:
  metrics:
