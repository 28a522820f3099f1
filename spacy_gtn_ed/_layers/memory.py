"""Keep the memory of a long run on the CPU close to what it uses."""

import ctypes
import gc
import os
import platform


def keep_few_kernels() -> None:
    """Call it before any network runs: torch reads these settings once.

    Torch compiles a kernel for each shape of batch, and would keep 1,024 in each of two caches.
    Shapes seldom recur, and each kept kernel pins a hole in the heap that no later batch fits.
    """
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "32")


def return_freed_memory(*, collect: bool = True) -> None:
    """Unless asked, glibc keeps all that was freed below the top of its heap."""
    if collect:
        gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
