"""Validates Arrow results in full, and checks that each equals the reference stream.

Usage: compare.py REFERENCE RESULT...
"""

import sys

import pyarrow as pa
import pyarrow.compute as pc


def read(path):
    reader = pa.ipc.open_file if path.endswith(".arrow-file") else pa.ipc.open_stream
    table = reader(path).read_all()
    table.validate(full=True)
    return table


reference = read(sys.argv[1])
for path in sys.argv[2:]:
    table = read(path)
    lists = [field.name for field in table.schema if pa.types.is_list(field.type)]
    assert table.drop_columns(lists).equals(reference), path
    print(table.num_rows, *(pc.sum(pc.list_value_length(table[name])) for name in lists))
