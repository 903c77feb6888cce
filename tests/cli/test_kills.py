"""Four signers compete for one single-sign key, and are killed at random moments."""

import base64
import os
import random
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import FSIG, inspect, keygen, run

SIGNERS = 4
# Of each signer, for each of the two keys: 1,000 in all.
KILLS = 5 if os.environ.get("FSIG_SANITIZED") else 125
SIGN = [FSIG, "sign", "-k", "k.key", "a", "-o", "-"]


def periods_in(output):
    """Of every signature that has begun to come out."""
    for body in re.findall(r"-----BEGIN FSIG SIGNATURE V1-----\n((?:\S{64}\n){2})", output):
        payload = base64.b64decode(body)
        at = 36 + int.from_bytes(payload[32:36], "big")
        yield int.from_bytes(payload[at : at + 8], "big")


def compete(seed):
    chance, patience = random.Random(seed), 0.02
    kills, periods = 0, []
    while kills < KILLS:
        signer = subprocess.Popen(SIGN, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        time.sleep(patience * chance.uniform(0.4, 1.2))
        signer.kill()
        output, problems = signer.communicate()
        killed = signer.returncode == -9
        assert killed or signer.returncode == 0 or "in use" in problems, problems
        kills += killed
        periods += periods_in(output)
        # This settles where a quarter finish, so that kills fall late, among the writes.
        patience *= 1.04 if killed else 1.04**-3
    return periods


@pytest.mark.parametrize("guard", [[], ["--ratchet", "ratchet"]], ids=["plain", "ratchet"])
def test_no_period_is_released_twice_and_the_key_survives(guard):
    keygen("-o", "k", "--scheme", "frog", *guard)
    with ThreadPoolExecutor(SIGNERS) as pool:
        released = [period for periods in pool.map(compete, range(SIGNERS)) for period in periods]
    released += periods_in(run(*SIGN[1:]).stdout)
    assert len(set(released)) == len(released) > KILLS // 25
    period = inspect("k.key")["period"]
    assert max(released) == period - 1
    print(f"{len(released)} signatures released, and {period - len(released)} periods lost")
    run("sign", "-k", "k.key", "b")
    run("verify", "-p", "k.pub", "b")
