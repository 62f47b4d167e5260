"""Where the judge finds the command and keeps its files."""

import os
import tempfile
from pathlib import Path

BUILD = Path(__file__).resolve().parents[3] / "build"
SHARED_MEMORY = Path("/dev/shm")


def command() -> Path:
    return Path(os.environ.get("DELTADDL", BUILD / "deltaddl")).resolve()


def cache() -> Path:
    """Holds Delta's jars and Spark's recorded answers."""
    return Path(os.environ.get("DELTADDL_INTEROP_CACHE", BUILD / "interop")).resolve()


def scratch() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder, in memory where the system offers that."""
    parent = SHARED_MEMORY if os.access(SHARED_MEMORY, os.W_OK) else None
    return tempfile.TemporaryDirectory(prefix="interop-", dir=parent, ignore_cleanup_errors=True)
