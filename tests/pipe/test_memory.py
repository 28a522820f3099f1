import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_gtn_ed._layers.memory import return_freed_memory

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="reads /proc, on glibc")

# In a process of its own, since torch sizes its caches once.
SHAPES = """
import os, torch
from spacy_gtn_ed._layers.transformer import build_transformer

build_transformer("never loaded", 200, 0.1)
for rows in [*range(2, 100), 2]:
    os.write(1, b"next\\n")
    with torch.backends.mkldnn.verbose(2):
        torch.nn.functional.gelu(torch.ones(rows, 8))
        torch.nn.functional.gelu(torch.ones(rows, 8))
"""


def test_a_transformer_keeps_only_its_latest_kernels():
    clean = {name: value for name, value in os.environ.items() if "CACHE_CAPACITY" not in name}
    run = subprocess.run([sys.executable, "-c", SHAPES], env=clean, capture_output=True, check=True)
    first, *_, again = run.stdout.decode().split("next\n")[1:]
    if "cache_miss" not in first:
        pytest.skip("this torch compiles no kernel for GELU")
    assert again.count("cache_miss") == 1


def test_freed_memory_goes_back_to_the_system():
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    blocks = [b"x" * (100_000 + i) for i in range(1000)]
    del blocks[::2]  # Holes, between blocks that stay.
    before = resident()
    return_freed_memory()
    assert before - resident() > 30e6
