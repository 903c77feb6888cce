"""Proofs of a setup: where they go, which one an audit takes, and what it then says."""

import os
import resource
import subprocess
from pathlib import Path

from conftest import FSIG, armored, inspect, payload_of, refused, run
from test_setup import MPIRUN, TOY, chunks, needs_mpi, wait_for_chunks

SMALL = [*TOY, "--periods", "2^7"]
WITH_PROOF = "passed an audit with the proof in"


def small_setup(*flags, **options):
    return run("setup", *SMALL, *flags, **options)


def test_a_setup_writes_a_proof_and_an_audit_uses_it():
    assert "p.proof" in small_setup("-o", "p").stdout
    assert inspect("p.proof") == {
        "kind": "setup-proof",
        "fingerprint": inspect("p")["fingerprint"],
        "verified": False,
    }
    said = run("audit", "p").stdout
    assert f"{WITH_PROOF} p.proof" in said
    assert "unless the proof's maker has the factors" in said
    said = run("audit", "p", "--full").stdout
    assert "passed a full audit" in said
    assert "proof" not in said
    assert "N, g and K were honestly made" in said
    Path("p.proof").rename("elsewhere")
    assert f"{WITH_PROOF} elsewhere" in run("audit", "p", "--proof", "elsewhere").stdout
    assert "passed a full audit" in run("audit", "p").stdout


def test_a_given_modulus_gets_a_proof_too():
    Path("n").write_text("0x" + payload_of("team.params")[11 : 11 + 256].hex())
    run("setup", "-o", "p", "--modulus", "n", "--periods", 30)
    said = run("audit", "p", "--modulus", "n").stdout
    assert WITH_PROOF in said
    assert "may not be a product of safe primes" in said


def test_where_a_proof_goes():
    before = set(os.listdir())
    small_setup("-o", "none", "--no-proof")
    Path("piped").write_text(small_setup("-o", "-").stdout)
    assert set(os.listdir()) - before == {"none", "piped"}
    run("audit", "piped")
    text = small_setup("-o", "-", "--proof", "named").stdout
    assert WITH_PROOF in run("audit", "-", "--proof", "named", input=text).stdout
    text = small_setup("-o", "q", "--proof", "-").stdout
    assert WITH_PROOF in run("audit", "q", "--proof", "-", input=text).stdout

    command = ["setup", *SMALL, "-o"]
    refused(*command, "r", "--proof", "named", says=["named: already exists", "--force"])
    refused(*command, "r", "--proof", "./r", says=["both"])
    refused(*command, "-", "--proof", "-", says=["both"])
    refused(*command, "r", "--proof", "x", "--no-proof", says=["excludes"])
    refused(*command, "r", "--proof", "ro.key", "--force", says=["secret key"])
    refused(*command, "r", "--proof", "missing/x", says=["missing/x"])


def test_a_leftover_proof_is_replaced_and_any_other_file_is_not():
    small_setup("-o", "p")
    refused("setup", *SMALL, "-o", "p", says=["p: already exists"])
    for prepare, flags in [(Path("p").unlink, []), (lambda: None, ["--force"])]:
        prepare()
        assert "proof" not in small_setup("-o", "p", *flags).stderr
        assert WITH_PROOF in run("audit", "p").stdout
    Path("q.proof").write_text("my notes\n")
    refused("setup", *SMALL, "-o", "q", says=["q.proof: already exists", "--no-proof"])
    small_setup("-o", "q", "--no-proof")
    result = run("audit", "q")
    assert "q.proof: is not a setup's proof" in result.stderr
    assert "passed a full audit" in result.stdout


def test_a_proof_of_other_parameters():
    small_setup("-o", "p")
    small_setup("-o", "p", "--force", "--no-proof")
    result = run("audit", "p")
    assert "warning: p.proof: is the proof of other parameters" in result.stderr
    assert "passed a full audit" in result.stdout
    refused("audit", "p", "--proof", "p.proof", says=["other parameters"])
    refused("audit", "p", "--proof", "missing", says=["missing"])
    refused("audit", "p", "--proof", "ro.pub", says=["not a setup's proof"])
    run("audit", "p", "--write-proof")
    assert WITH_PROOF in run("audit", "p").stdout


def test_a_proof_that_fails_or_is_damaged():
    small_setup("-o", "p")
    good = Path("p.proof").read_text()
    payload = bytearray(payload_of("p.proof"))
    payload[-33] ^= 1
    Path("p.proof").write_text(armored("SETUP PROOF", payload))
    refused("audit", "p", code=1, says=["UNSOUND", "fails for level 6"])
    run("audit", "p", "--full")
    Path("p.proof").write_text(good[:200])
    refused("audit", "p", says=["p.proof", "truncated"])
    run("audit", "p", "--write-proof")
    assert Path("p.proof").read_text() == good


def test_anyone_can_write_the_proof():
    small_setup("-o", "p")
    refused("audit", "p", "--write-proof", says=["p.proof: already exists"])
    assert "full audit" in run("audit", "p", "--write-proof", "--proof", "again").stdout
    assert Path("again").read_text() == Path("p.proof").read_text()
    run("audit", "p", "--write-proof", "--force", "--checkpoint", "work")
    refused("audit", "p", "--write-proof", "--proof", "p", "--force", says=["both"])
    refused("audit", "-", "--write-proof", input=Path("p").read_text(), says=["--proof"])


def test_flags_that_only_an_audit_with_a_proof_takes():
    small_setup("-o", "p", "--checkpoint", "setup-work")
    refused("audit", "p", "--checkpoint", "setup-work", says=["a setup's checkpoint"])
    refused("audit", "p", "--full", "--checkpoint", "work", says=["--full takes no"])
    refused("audit", "p", "--full", "--proof", "p.proof", says=["--full uses no proof"])
    refused("audit", "p", "--write-proof", "--gpu", says=["--write-proof takes no"])
    refused("audit", "team.params", "--checkpoint", "work", says=["has no usable proof"])
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    refused("audit", "p", "--gpu", says=["--gpu", "no GPU"], env=hidden)
    assert not Path("work").exists()


def test_a_killed_audit_goes_on():
    run("setup", "-o", "p", *TOY, "--periods", "2^17")
    command = ["audit", "p", "--checkpoint", "work", "--threads", "1"]
    with subprocess.Popen([FSIG, *command]) as audit:
        wait_for_chunks(audit, 14)
        audit.kill()
    before = chunks()
    assert WITH_PROOF in run(*command).stdout
    assert sum(chunks()[path] != before[path] for path in before) <= 1


def test_a_setup_needs_no_temporary_folder_and_leaves_nothing_in_one():
    Path("tmp").mkdir()
    for folder in ["tmp", "missing"]:
        small_setup("-o", "p", "--force", env={**os.environ, "TMPDIR": folder})
        assert WITH_PROOF in run("audit", "p").stdout
    assert os.listdir("tmp") == []

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    run("setup", "-o", "q", *TOY, "--periods", "2^13", preexec_fn=limit_files)
    assert WITH_PROOF in run("audit", "q").stdout


@needs_mpi
def test_mpi_ranks_share_an_audit():
    run("setup", "-o", "p", *TOY, "--periods", "2^15")
    command = [*MPIRUN, FSIG, "audit", "p", "--mpi"]
    assert run(*command, program="mpirun").stdout.count(WITH_PROOF) == 1
    payload = bytearray(payload_of("p.proof"))
    payload[-1] ^= 1
    Path("p.proof").write_text(armored("SETUP PROOF", payload))
    assert run(*command, program="mpirun", code=1).stderr.count("UNSOUND") == 1
