"""Parquet files whose images `datasets` decodes."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from egoboard.data.format import Feature, Row
from egoboard.errors import MissingExtra

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ModuleNotFoundError as error:
    raise MissingExtra("data") from error

LARGEST_DICTIONARY = 1 << 28
"""Bytes. A frame is in many requests, and a dictionary stores it once."""


def encode(rows: Sequence[Row], columns: Mapping[str, Feature]) -> bytes:
    described = {name: _described(feature) for name, feature in columns.items()}
    schema = pa.schema(
        {name: _arrow(feature) for name, feature in columns.items()},
        metadata={"huggingface": json.dumps({"info": {"features": described}})},
    )
    table = pa.Table.from_pylist([_stored(row, dict(columns)) for row in rows], schema)
    file = pa.BufferOutputStream()
    pq.write_table(table, file, compression="zstd", dictionary_pagesize_limit=LARGEST_DICTIONARY)
    return bytes(file.getvalue())


def _arrow(feature: Feature) -> Any:
    if isinstance(feature, list):
        return pa.list_(_arrow(feature[0]))
    if isinstance(feature, dict):
        return pa.struct({name: _arrow(each) for name, each in feature.items()})
    if feature == "image":
        return pa.struct({"bytes": pa.binary(), "path": pa.string()})
    return pa.type_for_alias(feature)


def _described(feature: Feature) -> object:
    if isinstance(feature, list):
        return {"_type": "List", "feature": _described(feature[0])}
    if isinstance(feature, dict):
        return {name: _described(each) for name, each in feature.items()}
    return {"_type": "Image"} if feature == "image" else {"_type": "Value", "dtype": feature}


def _stored(value: Any, feature: Feature) -> object:
    if value is None:
        return None
    if isinstance(feature, list):
        return [_stored(each, feature[0]) for each in value]
    if isinstance(feature, dict):
        return {name: _stored(value.get(name), each) for name, each in feature.items()}
    return {"bytes": value, "path": None} if feature == "image" else value
