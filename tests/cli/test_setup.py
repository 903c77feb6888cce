"""A setup at scale: checkpoints, MPI on this machine alone, the GPU flag, moduli and audits."""

import os
import shutil
import signal
import subprocess
import textwrap
import time
from pathlib import Path

import pytest
from conftest import FSIG, VECTORS, Terminal, armored, inspect, keygen, payload_of, refused, run

TOY = ["--modulus-bits", "256", "--prime-bits", "64", "--allow-weak"]
SETUP = ["setup", "-o", "p", "--checkpoint", "work", *TOY]

needs_mpi = pytest.mark.skipif(
    not (Path(FSIG).with_name("fsig-mpi").exists() and shutil.which("mpirun")),
    reason="this build has no MPI, or mpirun is missing",
)
MPIRUN = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "3"]
MPIRUN += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]


def chunks():
    return {path: path.stat().st_mtime_ns for path in Path("work").glob("chunk-*")}


def wait_for_chunks(process, count):
    while len(chunks()) < count:
        assert process.poll() is None
        time.sleep(0.005)


def check_resumes(*command, **options):
    before = chunks()
    assert not Path("p").exists()
    run(*command, **options)
    after = chunks()
    assert len(after) > len(before)
    assert sum(after[path] != before[path] for path in before) <= 4  # those cut off half-written
    assert "passed an audit with the proof" in run("audit", "p").stdout


def test_a_killed_setup_goes_on():
    command = [*SETUP, "--periods", "2^17", "--threads", "1"]
    with subprocess.Popen([FSIG, *command]) as setup:
        wait_for_chunks(setup, 14)
        setup.kill()
    check_resumes(*command)
    refused(*SETUP, "--periods", "2^10", "--force", says=["another setup", "131070 periods"])


@needs_mpi
def test_mpi_ranks_share_the_search():
    command = [*MPIRUN, FSIG, *SETUP, "--periods", "2^15", "--mpi", "--double-check"]
    assert run(*command, program="mpirun").stdout.count("fingerprint") == 1
    run("audit", "p")
    assert run(*command, program="mpirun", code=2).stderr.count("p: already exists") == 1


@needs_mpi
def test_ranks_that_are_not_dumpable_can_share_memory_through_ucx():
    if "pml: ucx" not in run(program="ompi_info").stdout:
        pytest.skip("this Open MPI has no UCX")
    ucx = [word.replace("ob1", "ucx") for word in MPIRUN]
    ucx += ["--mca", "pml_ucx_tls", "any", "--mca", "pml_ucx_devices", "any"]
    # Root may look into any process, unless it gives up that right.
    under = ["setpriv", "--bounding-set=-sys_ptrace"] if os.geteuid() == 0 else ["env"]
    command = ["mpirun", *ucx, "-x", "UCX_TLS=posix,self", FSIG, *SETUP, "--periods=2^12", "--mpi"]
    assert "fingerprint" in run(*under[1:], *command, program=under[0]).stdout


@needs_mpi
def test_the_workers_on_a_node_choose_different_gpus():
    turns = run(*MPIRUN, Path(FSIG).parents[1] / "tests/fsig-mpi-turns", program="mpirun").stdout
    assert sorted(turns.split()) == ["0", "1"]


@needs_mpi
def test_lost_ranks_cost_only_their_unfinished_chunks():
    # Each rank notes its process id.
    noting = ["sh", "-c", 'echo $$ > rank$OMPI_COMM_WORLD_RANK; exec "$@"', "sh"]
    command = [*MPIRUN, *noting, FSIG, *SETUP, "--periods", "2^18", "--threads", "1", "--mpi"]
    with subprocess.Popen(["mpirun", *command], stderr=subprocess.DEVNULL) as job:
        wait_for_chunks(job, 14)
        # mpirun ends the other ranks only after a second, in which a fast machine would finish.
        for rank in [2, 0, 1]:
            os.kill(int(Path(f"rank{rank}").read_text()), signal.SIGKILL)
        assert job.wait(60) != 0
    check_resumes(*command, program="mpirun")


def test_without_mpi_or_a_gpu_the_flags_say_so():
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    refused(*SETUP, "--gpu", says=["--gpu", "no GPU"], env=hidden)
    refused(*SETUP, "--mpi", says=["fsig-mpi"], program=os.environ["FSIG_SHARED"])
    assert not Path("work").exists()


def test_a_modulus_is_read_as_people_paste_it():
    n = int.from_bytes(payload_of("team.params")[11 : 11 + 256], "big")
    pairs = ":".join(textwrap.wrap(f"00{n:x}", 2))
    pasted = [
        f"{n}\n".encode(),
        "\\\n".join(textwrap.wrap(str(n), 68)).encode("utf-16"),
        f"N = {n:,}".encode("utf-8-sig"),
        f"0x{n:x}\r\n".encode(),
        f"Modulus={n:X}\n".encode(),
        ("Modulus:\n    " + "\n    ".join(textwrap.wrap(pairs, 45))).encode(),
    ]
    for text in pasted:
        Path("n").write_bytes(text)
        run("setup", "-o", "p", "--modulus", "n", "--periods", 16, "--force")
        assert int.from_bytes(payload_of("p")[11 : 11 + 256], "big") == n
    assert (inspect("p")["claimed_origin"], inspect("p")["profile"]) == ("given-modulus", "rsa2048")
    assert inspect("team.params")["claimed_origin"] == "trapdoor"
    run("audit", "p", "--modulus", "n")
    refused("audit", "team.params", "--modulus", "n", code=1, says=["trapdoor"])
    Path("m").write_text(str(n + 2))
    refused("audit", "p", "--modulus", "m", code=1, says=["not the one in m"])
    run("setup", "-o", "wide", "--modulus", "n", "--periods", 16, "--prime-bits", 128)
    assert inspect("wide")["prime_bits"] == 128
    refused("setup", "-o", "q", "--modulus", "n", "--profile", "rsa3072", says=["2048 bits"])
    keygen("-o", "k", "--params", "p")
    run("update", "-k", "k.key", "--to", 13)
    run("sign", "-k", "k.key", "a")
    run("verify", "-p", "k.pub", "a")

    for text, says in [
        (f"{n}...", "not one"),
        ("", "no number"),
        ("65537", "17 bits"),
        (3 * n, "3"),
    ]:
        Path("n").write_text(str(text))
        refused("setup", "-o", "q", "--modulus", "n", says=[says])
    refused("setup", "-o", "q", "--modulus", "n", "--gpu", says=["excludes"])


def test_a_setup_with_no_trapdoor_goes_on_after_ctrl_c():
    Path("n").write_text("0x" + payload_of("team.params")[11 : 11 + 256].hex())
    command = ["setup", "-o", "p", "--modulus", "n", "--periods", "2^13", "--checkpoint", "work"]
    with Terminal(*command, "--backend", "portable") as terminal:
        terminal.expect(r"raising g.*\d%")
        terminal.interrupt()
    assert Path("work/powers").exists()
    run(*command)
    run("audit", "p")


def test_an_audit_says_what_it_cannot_show_and_names_a_bad_level():
    assert "factors of N" in run("audit", "team.params").stdout
    payload = bytearray(payload_of("team.params"))
    payload[-600] ^= 1
    Path("bad").write_text(armored("PARAMETERS", payload))
    refused("audit", "bad", code=1, says=["UNSOUND", "level 3"])
    refused("audit", "ro.pub", says=["not a parameter file"])


def test_the_profile_of_the_theorems():
    shutil.copy(VECTORS / "theorem.params", "t.params")
    facts = inspect("t.params")
    assert (facts["profile"], facts["modulus_bits"], facts["prime_bits"]) == ("theorem", 2048, 1025)
    assert not keygen(
        "-o", "k", "--params", "t.params", "--scheme", "hw-std(1)", "--no-ratchet"
    ).stderr.count("weak")
    run("sign", "-k", "k.key", "a")
    run("verify", "-p", "k.pub", "a")
