"""A PyFlink job with state and no Python functions. Its first argument is its name."""

import sys

from pyflink.table import EnvironmentSettings, TableEnvironment

if sys.argv[1] == "broken":
    raise ValueError("The script is broken")

tables = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
tables.get_config().set("pipeline.name", " ".join(sys.argv[1:]))
tables.execute_sql("CREATE TABLE source (k TINYINT) WITH ('connector' = 'datagen', 'rows-per-second' = '20')")
tables.execute_sql("CREATE TABLE sink (k TINYINT, n BIGINT) WITH ('connector' = 'blackhole')")
tables.execute_sql("INSERT INTO sink SELECT k, COUNT(*) FROM source GROUP BY k")
