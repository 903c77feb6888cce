import os

import pytest
from conftest import Terminal, inspect, keygen, run, snapshot

TOY = ["--modulus-bits", "512", "--allow-weak"]


@pytest.mark.parametrize("command", [["setup"], ["keygen", "--no-passphrase"]])
def test_setup_shows_the_time_left_and_ctrl_c_leaves_nothing(command):
    before = snapshot()
    with Terminal(*command, "-o", "new", "--periods", "2^36", *TOY) as terminal:
        terminal.expect(r"\[[#.]+\] \d+%, [\d.]+ \w+ left")
        terminal.interrupt()
    assert snapshot() == before


def test_there_is_no_progress_bar_without_a_terminal():
    assert "\r" not in run("setup", "-o", "p", "--periods", "2^16", *TOY).stderr


def test_a_long_move_that_is_interrupted_keeps_what_it_saved():
    keygen("-o", "k", "--periods", "2^18", "--prime-bits", "64", *TOY)
    with Terminal("update", "-k", "k.key", "--to", "130000", "--yes") as terminal:
        terminal.expect(r"\] [1-9]\d*%")
        terminal.interrupt()
        terminal.expect("stopped in period")
    assert 0 < inspect("k.key")["period"] < 130000
    run("sign", "-k", "k.key", "a")
    run("verify", "-p", "k.pub", "a", "--allow-weak")


@pytest.mark.parametrize(("answer", "code", "period"), [(b"\n", 2, 0), (b"y\n", 0, 20)])
def test_a_person_is_asked_about_a_long_move(answer, code, period):
    with Terminal("update", "-k", "ro.key", "--to", "20") as terminal:
        terminal.expect("erase periods 0 to 19")
        os.write(terminal.screen, answer)
        assert terminal.process.wait(60) == code
    assert inspect("ro.key")["period"] == period


def test_a_person_is_told_how_slow_a_move_would_be():
    keygen("-o", "k", "--scheme", "mmm(ed25519)")
    with Terminal("update", "-k", "k.key", "--to", "2^26") as terminal:
        terminal.expect(r"takes one core about [\d.]+ min")
        os.write(terminal.screen, b"n\n")
        assert terminal.process.wait(60) == 2


@pytest.mark.parametrize(
    "scheme",
    ["sum(ed25519,isum(26,ed25519))", "isum(1,kes-sum(25))", "bmtree(64,isum(4,rsa-2048))"],
)
def test_a_nested_keygen_shows_progress_and_stops(scheme):
    """Each of these would take many minutes."""
    before = snapshot()
    with Terminal("keygen", "-o", "k", "--no-passphrase", "--scheme", scheme) as terminal:
        terminal.expect(r"making the key \[[#.]+\] \d+%, [\d.]+ \w+ left")
        terminal.interrupt()
    assert snapshot() == before


@pytest.mark.parametrize(
    "command", ["update", "sign a", "revoke -p k.pub --from 9 -o r", "log append log"]
)
def test_one_long_step_shows_progress_and_stops(command):
    # Keygen needs only the public key of the second part, and the first step makes its large tree.
    scheme = "sum(wots-sha256,product(ed25519,isum(26,ed25519)))"
    keygen("-o", "k", "--scheme", scheme, *(["--log"] if "log" in command else []))
    with Terminal(*command.split(), "-k", "k.key") as terminal:
        os.write(terminal.screen, b"a record\n\x04")
        terminal.expect(r"moving the key \[[#.]+\] \d+%, [\d.]+ \w+ left")
        terminal.interrupt()
    assert inspect("k.key")["period"] == 0
    assert not os.path.exists("a.fsig") and not os.path.exists("r")
