"""Makes and reads rasters, and gives the median that the manual defines."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()
osr.UseExceptions()

TYPES = [
    "uint8",
    "int8",
    "uint16",
    "int16",
    "uint32",
    "int32",
    "uint64",
    "int64",
    "float32",
    "float64",
]
TILED = ["TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=48"]
# NumPy's name for each --edge.
PADDING = {"nearest": "edge", "reflect": "symmetric", "mirror": "reflect", "wrap": "wrap"}


def noise(shape, dtype="float32", seed=1):
    generator = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return generator.normal(0, 1000, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return generator.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def scatter(shape, share=0.2, seed=2):
    return np.random.default_rng(seed).random(shape) < share


def crs(code):
    reference = osr.SpatialReference()
    reference.ImportFromEPSG(code)
    return reference


def bands(dataset):
    return [dataset.GetRasterBand(i + 1) for i in range(dataset.RasterCount)]


def create(path, values, nodata=None, options=(), driver="GTiff", grid=None, epsg=None):
    """The file is complete once the returned dataset is dropped."""
    values = values.reshape(-1, *values.shape[-2:])
    if values.dtype == np.int8 and not hasattr(gdal, "GDT_Int8"):
        values, options = values.view(np.uint8), [*options, "PIXELTYPE=SIGNEDBYTE"]
    if driver == "GTiff":
        options = [*options, "PHOTOMETRIC=MINISBLACK"]
    count, height, width = values.shape
    code = gdal_array.NumericTypeCodeToGDALTypeCode(values.dtype)
    dataset = gdal.GetDriverByName(driver).Create(str(path), width, height, count, code, options)
    if grid:
        dataset.SetGeoTransform(grid)
    if epsg:
        dataset.SetSpatialRef(crs(epsg))
    for band, plane in zip(bands(dataset), values, strict=True):
        if nodata is not None:
            band.SetNoDataValue(nodata)
        band.WriteArray(plane)
    return dataset


def read(path):
    return gdal.Open(str(path)).ReadAsArray()


def read_valid(path):
    dataset = gdal.Open(str(path))
    return np.array([band.GetMaskBand().ReadAsArray() > 0 for band in bands(dataset)])


def halfway(low, high):
    if low.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            mean = ((low.astype(np.longdouble) + high) / 2).astype(low.dtype)
        return np.where(np.isnan(mean), low, mean)
    total = low.astype(object) + high.astype(object)
    down = total // 2
    return (down + (total % 2) * (down % 2)).astype(low.dtype)


def median(values, width=3, height=None, valid=True, nodata=None, wrap=False):
    height = height or width
    valid = np.broadcast_to(valid, values.shape) & (values == values)
    if nodata is not None:
        nodata = values.dtype.type(nodata)
        valid = valid & (values != nodata)
    if values.ndim == 3:
        planes = zip(values, valid, strict=True)
        return np.array([median(v, width, height, ok, nodata, wrap) for v, ok in planes])

    def windows(plane):
        plane = np.pad(plane, [(0, 0), (width // 2,) * 2], "wrap" if wrap else "constant")
        plane = np.pad(plane, [(height // 2,) * 2, (0, 0)])
        return sliding_window_view(plane, (height, width)).reshape(*values.shape, -1)

    largest = np.inf if values.dtype.kind == "f" else np.iinfo(values.dtype).max
    inside = windows(valid)
    ordered = np.sort(np.where(inside, windows(values), values.dtype.type(largest)))
    count = inside.sum(axis=-1, keepdims=True)
    low, high = (np.take_along_axis(ordered, k // 2, -1)[..., 0] for k in (count - 1, count))
    result = halfway(low, high)
    if nodata is not None:
        result = np.where(result == nodata, low, result)
    return np.where(valid, result, values)


def assert_pixels(path, expected):
    found = read(path)
    assert found.dtype == expected.dtype
    np.testing.assert_array_equal(found, expected)
