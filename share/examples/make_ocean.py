#!/usr/bin/env python3
"""Stands in for an ocean model. It writes what a run of MOM on 2 by 4 ranks leaves: a folder for each month, with a
netCDF tile for each rank. The run blows up late in March. It needs nothing but Python."""

import math
import pathlib
import struct
from typing import Dict, List, NamedTuple, Sequence, Tuple, Union

Attributes = Dict[str, Union[str, float, List[int]]]
ROWS, COLUMNS, DEGREES = 80, 180, 2
LAND = -1e20
BLOW_UP_DAY, BLOW_UP_ROW, BLOW_UP_COLUMN = 84, 58, 147


class Variable(NamedTuple):
    name: str
    axes: Tuple[str, ...]
    attributes: Attributes
    values: Sequence[float]


def latitude(row: int) -> float:
    return (row + 0.5) * DEGREES - 80


def longitude(column: int) -> float:
    return (column + 0.5) * DEGREES


def temperature(day: int, row: int, column: int) -> float:
    y, x = math.radians(latitude(row)), math.radians(longitude(column))
    if math.sin(2 * x + y) * math.cos(2 * y - 1) + 0.3 * math.sin(5 * x - 4 * y) > 0.75:
        return LAND
    if math.hypot(row - BLOW_UP_ROW, column - BLOW_UP_COLUMN) <= 2 * (day - BLOW_UP_DAY):
        return math.nan
    season = -4 * math.sin(y) * math.cos((day - 15) / 365 * 2 * math.pi)
    eddies = math.sin(9 * x + day / 8 + 3 * math.sin(7 * y)) * math.sin(2 * y) ** 2
    return 27 * math.cos(y) ** 2 + 1 + season + 1.5 * eddies


# netCDF's classic format, with all values as float32.
def numbers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)


def floats(values: Sequence[float]) -> bytes:
    return struct.pack(f">{len(values)}f", *values)


def text(value: str) -> bytes:
    return numbers(len(value)) + value.encode() + bytes(-len(value) % 4)


def attribute_list(attributes: Attributes) -> bytes:
    packed = numbers(12, len(attributes))
    for name, value in attributes.items():
        if isinstance(value, str):
            packed += text(name) + numbers(2) + text(value)
        elif isinstance(value, list):
            packed += text(name) + numbers(4, len(value), *value)
        else:
            packed += text(name) + numbers(5, 1) + floats([value])
    return packed


def netcdf(records: int, axes: Dict[str, int], attributes: Attributes, fixed: List[Variable],
           growing: List[Variable]) -> bytes:
    sizes = [len(each.values) for each in fixed] + [len(each.values) // records for each in growing]

    def header(start: int) -> bytes:
        packed = b"CDF\1" + numbers(records, 10, len(axes))
        packed += b"".join(text(name) + numbers(length) for name, length in axes.items())
        packed += attribute_list(attributes) + numbers(11, len(sizes))
        for variable, size in zip(fixed + growing, sizes):
            packed += text(variable.name) + numbers(len(variable.axes), *map(list(axes).index, variable.axes))
            packed += attribute_list(variable.attributes) + numbers(5, 4 * size, start)
            start += 4 * size
        return packed

    values = [floats(each.values) for each in fixed]
    for record in range(records):
        for each, size in zip(growing, sizes[len(fixed):]):
            values.append(floats(each.values[record * size:(record + 1) * size]))
    return header(len(header(0))) + b"".join(values)


def tile(rank: int, days: range) -> bytes:
    rows = range(rank // 4 * ROWS // 2, (rank // 4 + 1) * ROWS // 2)
    columns = range(rank % 4 * COLUMNS // 4, (rank % 4 + 1) * COLUMNS // 4)
    equator_area = (DEGREES * 111.2e3) ** 2
    fixed = [
        Variable("lat", ("lat",),
                 {"units": "degrees_north", "domain_decomposition": [1, ROWS, rows.start + 1, rows.stop]},
                 [latitude(row) for row in rows]),
        Variable("lon", ("lon",),
                 {"units": "degrees_east", "domain_decomposition": [1, COLUMNS, columns.start + 1, columns.stop]},
                 [longitude(column) for column in columns]),
        Variable("area", ("lat", "lon"), {"units": "m2"},
                 [equator_area * math.cos(math.radians(latitude(row))) for row in rows for _ in columns])]
    growing = [
        Variable("time", ("time",), {"units": "days since 1990-01-01", "calendar": "noleap"},
                 [day + 0.5 for day in days]),
        Variable("sst", ("time", "lat", "lon"), {"units": "degC", "_FillValue": LAND, "cell_measures": "area: area"},
                 [temperature(day, row, column) for day in days for row in rows for column in columns])]
    return netcdf(len(days), {"time": 0, "lat": len(rows), "lon": len(columns)}, {"NumFilesInSet": [8]}, fixed, growing)


def main() -> None:
    for month, days in enumerate([range(0, 31), range(31, 59), range(59, 90)]):
        folder = pathlib.Path(f"output{month:03}")
        folder.mkdir(exist_ok=True)
        for rank in range(8):
            (folder / f"ocean.nc.{rank:04}").write_bytes(tile(rank, days))


if __name__ == "__main__":
    main()
