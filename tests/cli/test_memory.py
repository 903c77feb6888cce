import os
import resource
from pathlib import Path

import pytest
from conftest import run

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("FSIG_SANITIZED")), reason="a sanitizer maps far more than the limit"
)


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (64 << 20, 64 << 20))


def test_a_file_larger_than_memory_is_streamed():
    with open("big", "wb") as big:
        big.truncate(256 << 20)
    run("sign", "-k", "ro.key", "big", preexec_fn=limit_memory)
    with open("big", "r+b") as big:
        run("verify", "-p", "ro.pub", "-", "-s", "big.fsig", stdin=big, preexec_fn=limit_memory)
        big.seek(-1, os.SEEK_END)
        big.write(b"x")
    run("verify", "-p", "ro.pub", "big", code=1, preexec_fn=limit_memory)
    Path("big").unlink()
