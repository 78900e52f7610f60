"""Loads an Arrow stream, then runs each plan that arrives on stdin and prints its milliseconds."""

import datetime
import json
import re
import sys
import time
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import acero

FUNCTIONS = {"avg": "mean", "var_pop": "variance"}


def expression(text, columns):
    helpers = {"pa": pa, "pc": pc, "datetime": datetime, "Decimal": Decimal}
    return eval(text, helpers, {name: pc.field(name) for name in columns})


def aggregate(call, name, prefix):
    function, distinct, column = re.fullmatch(r"(\w+)\((DISTINCT )?(.+)\)", call).groups()
    if column == "*":
        return [], prefix + "count_all", None, name
    return column, prefix + ("count_distinct" if distinct else FUNCTIONS.get(function, function)), None, name


def declare(table, plan):
    keys, derived = plan["by"], plan.get("derive", {})
    names = [f"a{position}" for position in range(len(plan["agg"]))]
    # Only the columns that the plan names pass through its filter.
    words = set(re.findall(r"\w+", json.dumps(list(plan.values()))))
    columns = [name for name in table.column_names if name in words]

    steps = [("table_source", acero.TableSourceNodeOptions(table.select(columns)))]
    if "where" in plan:
        steps.append(("filter", acero.FilterNodeOptions(expression(plan["where"], columns))))
    if derived:
        values = [expression(text, columns) for text in [*columns, *derived.values()]]
        steps.append(("project", acero.ProjectNodeOptions(values, [*columns, *derived])))
    calls = [aggregate(call, name, "hash_" if keys else "") for call, name in zip(plan["agg"], names)]
    steps.append(("aggregate", acero.AggregateNodeOptions(calls, keys)))
    if "having" in plan:
        steps.append(("filter", acero.FilterNodeOptions(expression(plan["having"], keys + names))))
    if "select" in plan:
        steps.append(("project", acero.ProjectNodeOptions([expression(text, keys + names) for text in plan["select"]])))
    return acero.Declaration.from_sequence([acero.Declaration(*step) for step in steps])


def top(result, plan):
    order = [("a0", "descending"), *((key, "ascending") for key in plan["by"])]
    return result.take(pc.select_k_unstable(result, plan["top"], order))


def run(table, plan, output=None):
    declaration = declare(table, plan)
    start = time.perf_counter()
    result = declaration.to_table(use_threads=True)
    if "top" in plan and result.num_rows > 0:
        result = top(result, plan)
    elapsed = time.perf_counter() - start
    if output:
        with pa.ipc.new_stream(output, result.schema) as writer:
            writer.write_table(result)
    return elapsed * 1000


def main(file, threads):
    pa.set_cpu_count(int(threads))
    with pa.OSFile(file) as source:
        table = pa.ipc.open_stream(source).read_all()
    print(pa.__version__, flush=True)

    for line in sys.stdin:
        try:
            reply = {"milliseconds": run(table, **json.loads(line))}
        except pa.ArrowException as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)


main(*sys.argv[1:])
