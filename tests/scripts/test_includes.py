from pathlib import Path

import pytest
from conftest import run


@pytest.mark.parametrize(
    ("file", "header", "says"),
    [
        ("src/a.hpp", '"signer/b.hpp"', "src/ may not include signer/b.hpp"),
        ("cli/a.hpp", '"../signer/b.hpp"', "may not include"),
        ("include/fsig/a.hpp", "<gmp.h>", "a public header includes gmp.h"),
        ("signer/a.hpp", '"b.hpp"', "a cycle"),
    ],
)
def test_the_check_on_includes_can_fail(file, header, says):
    for name, included in [(file, header), ("signer/b.hpp", '"signer/a.hpp"')]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"#include {included}\n")
    check = Path(__file__).parents[2] / "scripts/check_includes.py"
    assert says in run(file, "signer/b.hpp", program=check, code=1).stderr
