from pyspark.sql import SparkSession
from swissagg_spark import aggregate

spark = SparkSession.builder.config("spark.sql.execution.arrow.maxBytesPerBatch", 2**31 - 1).getOrCreate()
events = spark.range(1_000_000).selectExpr("id % 1000 AS account", "id AS amount")
aggregate(events, "SELECT account, median(amount) AS typical GROUP BY ALL ORDER BY 2 DESC LIMIT 3").show()
