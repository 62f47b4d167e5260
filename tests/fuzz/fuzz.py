"""Runs fuzz targets from their seeds, and from the inputs in found/ that once showed a fault.

./dev fuzz SECONDS [TARGET...]; `./dev test fuzz` gives 0 seconds, which means a fixed number of inputs.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import ROOT, TARGETS, words

BUILD = ROOT / "build/fuzz"
# An input is small, so it has no reason to need more.
CAPS = ["-max_len=20000", "-timeout=25", "-rss_limit_mb=3000", "-malloc_limit_mb=2000"]
# Tests must give the same result each time, so they try a fixed sequence of inputs.
AS_A_TEST = ["-seed=1", "-runs=3000", "-reload=0"]


def fuzz(target: str, seconds: int) -> bool:
    seeds, folders = TARGETS[target]
    work = BUILD / "work" / target
    planted, grown, log = work / "seeds", work / "grown", work / "log"
    for folder in planted, grown:
        folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (planted / str(number)).write_bytes(seed)
    (work / "words").write_text("".join(f'"{word}"\n' for word in ["-- part: ", *words(*folders)]))
    found = sorted(Path(__file__).parent.glob(f"found/{target}"))
    options = [*CAPS, f"-dict={work}/words", f"-artifact_prefix={work}/", "-print_final_stats=1"]
    with log.open("w") as output, tempfile.TemporaryDirectory() as scratch:
        effort: list[str | Path] = [f"-max_total_time={seconds}", grown] if seconds else [*AS_A_TEST, scratch]
        status = subprocess.call([BUILD / "tests/fuzz" / target, *options, *effort, planted, *found], stderr=output)
    report = log.read_text(errors="replace")
    if status:
        print(f"{target} failed; {log} has all that it printed\n{report[-6000:]}", flush=True)
        return False
    inputs, edges = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", report)[0]
    print(f"{target}: {int(inputs):,} inputs reached {int(edges):,} edges without a fault", flush=True)
    return True


def main(seconds: str = "0", *targets: str) -> int:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all([*pool.map(lambda target: fuzz(target, int(seconds)), targets or TARGETS)]) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
