"""Points to ECEF as Python's users would write it: point_peers.py PEER IN OUT, with - for a pipe.

Each peer imports only what it uses, since that is part of its time.
"""

import sys

RADIUS = 6378137.0
ECCENTRICITY_SQUARED = (2 - 1 / 298.257223563) / 298.257223563


def with_polars(source: str, target: str) -> None:
    import polars as pl

    lat, lon, h = pl.col("lat").radians(), pl.col("lon").radians(), pl.col("h")
    normal = RADIUS / (1 - ECCENTRICITY_SQUARED * lat.sin() ** 2).sqrt()
    table = pl.scan_csv(
        sys.stdin.buffer.read() if source == "-" else source,
        infer_schema=False,
        schema_overrides=dict.fromkeys(("lat", "lon", "h"), pl.Float64),
    ).select(
        ((normal + h) * lat.cos() * lon.cos()).alias("x"),
        ((normal + h) * lat.cos() * lon.sin()).alias("y"),
        ((normal * (1 - ECCENTRICITY_SQUARED) + h) * lat.sin()).alias("z"),
        pl.exclude("lat", "lon", "h"),
    )
    if target.endswith(".gz"):
        table.sink_csv(target, float_precision=4, compression="gzip", compression_level=1)
    else:
        table.sink_csv(sys.stdout.buffer if target == "-" else target, float_precision=4)


def with_duckdb(source: str, target: str) -> None:
    import duckdb

    normal = f"{RADIUS} / sqrt(1 - {ECCENTRICITY_SQUARED} * sin(radians(lat)) ^ 2)"
    around = f"({normal} + h) * cos(radians(lat))"
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(
        f"""COPY (SELECT
            ({around} * cos(radians(lon)))::DECIMAL(18, 4) AS x,
            ({around} * sin(radians(lon)))::DECIMAL(18, 4) AS y,
            (({normal} * {1 - ECCENTRICITY_SQUARED} + h) * sin(radians(lat)))::DECIMAL(18, 4) AS z,
            * EXCLUDE (lat, lon, h)
        FROM read_csv($source)) TO $target (FORMAT csv, USE_TMP_FILE false)""",
        {
            "source": "/dev/stdin" if source == "-" else source,
            "target": "/dev/stdout" if target == "-" else target,
        },
    )


def with_pyproj(source: str, target: str) -> None:
    """From UTM in an array, a LAS file or a table, through NumPy."""
    import numpy as np
    import pyproj

    if source.endswith(".npy"):
        given = np.load(source).T
    elif source.endswith(".las"):
        import laspy

        cloud = laspy.read(source)
        given = cloud.xyz.T
    else:
        import polars as pl

        table = pl.read_csv(source)
        given = table.select("easting", "northing", "h").to_numpy().T
    utm = pyproj.CRS("EPSG:32632").to_3d()
    x, y, z = pyproj.Transformer.from_crs(utm, "EPSG:4978").transform(*given)
    if target.endswith(".npy"):
        np.save(target, np.column_stack([x, y, z]))
    elif target.endswith(".las"):
        import laspy

        cloud = laspy.create(point_format=6)
        cloud.header.scales, cloud.header.offsets = [0.001] * 3, [x[0], y[0], z[0]]
        cloud.x, cloud.y, cloud.z, cloud.intensity = x, y, z, table["intensity"].to_numpy()
        cloud.write(target)
    else:
        import polars as pl

        fields = {name: np.asarray(cloud[name]) for name in cloud.point_format.dimension_names}
        rest = pl.DataFrame(fields).drop("X", "Y", "Z")
        pl.DataFrame({"x": x, "y": y, "z": z}).hstack(rest).write_csv(target, float_precision=4)


if __name__ == "__main__":
    peer, *files = sys.argv[1:]
    {"Polars": with_polars, "DuckDB": with_duckdb, "pyproj": with_pyproj}[peer](*files)
