"""Other libraries' plain medians of squares, on the sizes that rank_kernels uses."""

import ctypes
import ctypes.util
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from measurement import Measurement, best_seconds

TYPES = {"f32": "float32", "u16": "uint16", "u8": "uint8"}
NPP_TYPES = {"f32": "32f", "u16": "16u", "u8": "8u"}


def noise(xp: Any, kind: str, height: int, width: int) -> Any:
    scale = 1 if kind == "f32" else np.iinfo(TYPES[kind]).max
    return (xp.random.rand(height, width) * scale).astype(TYPES[kind])


def verify(name: str, image: Any, result: Any, window: int) -> None:
    reach = window // 2
    for at in range(reach, reach + 8):
        cells = image[at - reach : at + reach + 1, at - reach : at + reach + 1].flatten()
        cells.sort()
        if result[at, at] != cells[cells.size // 2]:
            raise SystemExit(f"{name} gave a wrong median at window {window}")


def on_cpu(kind: str, window: int) -> Iterator[Measurement]:
    import cv2
    import scipy.ndimage

    cv2.setNumThreads(1)
    peers: dict[str, tuple[int, Callable[[Any, Any], object]]] = {}
    if window <= 5 or kind == "u8":
        peers["OpenCV"] = 2048, lambda image, out: cv2.medianBlur(image, window, out)
    if window <= 31:
        peers["SciPy"] = (
            160,
            lambda image, out: scipy.ndimage.median_filter(image, window, output=out),
        )
    for name, (side, run) in peers.items():
        image = noise(np, kind, side, side)
        result = np.empty_like(image)
        seconds = best_seconds(partial(run, image, result), 0.15)
        verify(name, image, result, window)
        yield Measurement(f"{kind} {window}", name, image.size / seconds / 1e6, "Mpixel/s")


class Pair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class NppContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("card", ctypes.c_int * 4),
        ("shared_bytes", ctypes.c_size_t),
        ("capability_and_flags", ctypes.c_int * 4),
    )


def npp_median(kind: str, window: int, image: Any, out: Any) -> Callable[[], object]:
    """Filters the pixels whose windows lie within the image."""
    import cupy

    npp = ctypes.CDLL(ctypes.util.find_library("nppif") or "libnppif.so")
    card = cupy.cuda.runtime.getDeviceProperties(0)
    limits = "multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock"
    context = NppContext(
        None,
        (0, *(card[name] for name in limits)),
        card["sharedMemPerBlock"],
        (card["major"], card["minor"], 0, 0),
    )
    region = Pair(image.shape[1] - window + 1, image.shape[0] - window + 1)
    mask, reach, size = Pair(window, window), window // 2, ctypes.c_uint32()
    suffix = f"{NPP_TYPES[kind]}_C1R_Ctx"
    npp[f"nppiFilterMedianGetBufferSize_{suffix}"](region, mask, ctypes.byref(size), context)
    scratch = cupy.empty(size.value + 1, "uint8")
    source, target = (ctypes.c_void_p(a[reach:, reach:].data.ptr) for a in (image, out))
    step = image.strides[0]
    return lambda: npp[f"nppiFilterMedian_{suffix}"](
        source,
        step,
        target,
        step,
        region,
        mask,
        Pair(reach, reach),
        ctypes.c_void_p(scratch.data.ptr),
        context,
    )


def on_gpu(kind: str, window: int) -> Iterator[Measurement]:
    import cupy
    import cupyx.scipy.ndimage

    if window > 31:
        return  # Minutes a run.
    side = 8192 if window <= 7 else 2048 if window <= 15 else 1024
    image = noise(cupy, kind, side, side)
    out = cupy.empty_like(image)
    peers = {"NPP": npp_median(kind, window, image, out)}
    if kind == "f32":
        peers["CuPy"] = partial(cupyx.scipy.ndimage.median_filter, image, window, output=out)

    def finish(run: Callable[[], object]) -> None:
        run()
        cupy.cuda.Device().synchronize()

    for name, run in peers.items():
        out.fill(0)
        seconds = best_seconds(partial(finish, run), 0.05)
        verify(name, image, out, window)
        yield Measurement(f"{kind} {window}", name, image.size / seconds / 1e9, "Gpixel/s")
