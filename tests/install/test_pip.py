"""Each way to get the Python package."""

import re
import sys

from tools import DROP, assert_drops, run, run_module

PART_OF_EVERY_SYSTEM = r"(linux-vdso|ld-linux.*|lib(c|m|z|dl|resolv|pthread|stdc\+\+|gcc_s|expat))\.so"
SCRIPT = "import deltaddl, sys; print(deltaddl.connect(sys.argv[1]).execute(sys.argv[2]).rows)"


def test_the_wheel(environment, tmp_path):
    assert_drops(environment / "bin/deltaddl", tmp_path / "command")
    assert run(environment / "bin/python", "-c", SCRIPT, tmp_path / "module", DROP) == "[[1]]\n"


def test_the_wheel_brings_its_libraries(site_packages):
    for binary in (next(site_packages.glob("deltaddl/_native*.so")), site_packages / "deltaddl.scripts/deltaddl"):
        lines = run("ldd", binary).splitlines()
        assert any("libcurl" in line for line in lines)
        assert [
            line for line in lines if "deltaddl.libs" not in line and not re.search(PART_OF_EVERY_SYSTEM, line)
        ] == []


def test_a_git_url(repository, tmp_path):
    options = ["--no-index", "--no-build-isolation", "--config-settings=setup-args=-Doptimization=0"]
    run_module("pip", "install", *options, "--target", tmp_path / "site", f"git+file://{repository}")
    assert_drops(tmp_path / "site/bin/deltaddl", tmp_path / "command")
    assert run(sys.executable, "-c", SCRIPT, tmp_path / "module", DROP, PYTHONPATH=str(tmp_path / "site")) == "[[1]]\n"
