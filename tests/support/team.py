"""A keyring's folder named team, and its signed file team.keyring."""

import json
import shutil
from pathlib import Path

from conftest import keygen, run

QUICK = ["--scheme", "mmm(ed25519)"]
FILE = "team.keyring"


def add_keys(*names, flags=()):
    keygen(*(word for name in names for word in ("-o", name)), *QUICK, *flags)
    Path("team").mkdir(exist_ok=True)
    for name in names:
        shutil.copy(f"{name}.pub", "team")


def add_keepers(*names):
    add_keys(*names, flags=["--keeper"])


def policy(keepers=("safe",), top="", **keys):
    """Each of `keys` is the settings of one key."""
    tables = [
        f"[key.{name}]\n"
        + "".join(f"{each} = {json.dumps(value)}\n" for each, value in rules.items())
        for name, rules in keys.items()
    ]
    Path("team/policy.toml").write_text(
        f"keepers = {json.dumps(keepers)}\n{top}\n{''.join(tables)}"
    )


def publish(keeper="safe", *flags, file=FILE, folder="team", **options):
    result = run(
        "keyring", "publish", folder, "-k", f"{keeper}.key", "-o", file, "--json", *flags, **options
    )
    return json.loads(result.stdout) if result.returncode == 0 else result.stderr
