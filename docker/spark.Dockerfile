# Spark's master, workers and driver, for the `spark` profile of compose.yaml.
FROM python:3.13-slim-bookworm
RUN apt-get update \
  && apt-get install -y --no-install-recommends openjdk-17-jre-headless procps \
  && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir 'pyspark==4.1.*'
COPY integrations/spark /usr/src/swissagg-spark
RUN pip install --no-cache-dir /usr/src/swissagg-spark
COPY docker/spark.example.py /usr/src/example.py
# Hadoop's libraries need the user to have a name.
RUN useradd --uid 1000 --home-dir /tmp spark
USER 1000:1000
WORKDIR /tmp
