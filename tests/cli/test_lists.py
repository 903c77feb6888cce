"""`verify --check`, on lists of hashes as real programs write them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import run

VERIFY = ["verify", "-p", "ro.pub"]


def verdicts(*arguments, code=0):
    rows = json.loads(run(*VERIFY, *arguments, "--json", code=code).stdout)
    return [(row["file"], row["verdict"]) for row in rows]


def checked(*arguments, code=0):
    return verdicts("--check", *arguments, code=code)[1:]


def sign_list(content, name="SUMS"):
    Path(name).write_bytes(content)
    run("sign", "-k", "ro.key", name, "--force")


def output_of(script, folder="."):
    return subprocess.check_output(script, shell=True, cwd=folder)


NAMES = ["a", " lead", "*star", "two\nlines", "back\\slash", "x) = y", "end\r", "-", "é"]


@pytest.mark.parametrize("form", [[], ["--binary"], ["--tag"]])
def test_every_form_of_sha256sum(form):
    for name in NAMES:
        Path(name).write_text(name)
    given = ["./-" if name == "-" else name for name in NAMES]
    listed = subprocess.check_output(["sha256sum", *form, "--", *given])
    windows = listed.replace(b"\n", b"\r\n").decode()
    old_mac = listed.replace(b"\n", b"\r")
    for content in [listed, b"# Release 1\n\n" + listed[:-1], windows.encode("utf-16"), old_mac]:
        sign_list(content)
        assert verdicts("--check", "SUMS") == [(name, "good") for name in ["SUMS", *given]]


def test_a_list_vouches_only_for_what_it_lists():
    os.mkfifo("pipe")
    sign_list(subprocess.check_output(["sha256sum", "a", "b"]) + b"0" * 64 + b"  pipe\n")
    check = ["--check", "SUMS"]
    assert run(*VERIFY, *check, "./a").stdout.endswith("./a: OK\n")
    assert verdicts(*check, "SUMS", "./SUMS.fsig", "a") == [("SUMS", "good"), ("a", "good")]
    assert verdicts(*check, "c", code=1)[1:] == [("c", "not-listed")]
    Path("a").write_text("changed")
    Path("b").unlink()
    assert verdicts(*check, code=1)[1:] == [("a", "changed"), ("b", "error"), ("pipe", "error")]
    assert verdicts(*check, "SUMS", "SUMS.fsig", code=1) == verdicts(*check, code=1)

    # Nothing in a list is used unless its signature is to be trusted.
    assert verdicts(*check, "--before", "0", code=4) == [("SUMS", "after-cutoff")]
    Path("SUMS").write_bytes(subprocess.check_output(["sha256sum", "a"]))
    assert verdicts(*check, code=1) == [("SUMS", "invalid")]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "lists no files"),
        (b"\n" + b"0" * 63 + b"  a\n", "line 2"),
        (b"0" * 32 + b"  a\n", "MD5 is too weak"),
        (b"RMD160 (a) = " + b"0" * 40, "RMD160"),
        (b"0" * 64 + b"\n", "bare hash"),
        (b"0" * 64 + b"  a\0" + b"0" * 64 + b"  b\0", "--zero"),
        (b"SHA256 hash of a:\r\n" + b"0" * 64 + b"\r\nCertUtil: done\r\n", "certutil"),
        (b"Algorithm       Hash  Path\nSHA256          " + b"0" * 64 + b"  C:\\a", "Get-FileHash"),
        (b"Suite: stable\nSHA256:\n " + b"0" * 64 + b" 18 a\n", "Debian"),
        (b"0" * 64 + b"  a \n", "ends with white space"),
        (b"SHA512 (a) = " + b"0" * 64, "line 1"),
        (b"\\" + b"0" * 64 + b"  a\\", "backslash"),
    ],
)
def test_a_list_that_cannot_be_read(content, says):
    sign_list(content)
    assert says in run(*VERIFY, "--check", "SUMS", code=2).stderr


CLEARSIGNED = """printf -- '-----BEGIN PGP SIGNED MESSAGE-----\\nHash: SHA256\\n\\n# a\\n- '
sha256sum --tag a
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nAAAA\\n-----END PGP SIGNATURE-----\\n'"""


@pytest.mark.parametrize(
    "script",
    [
        "sha512sum a",
        "sha512sum --tag a",
        "sha384sum a",
        "b2sum a",
        "b2sum --tag a",
        "openssl dgst -sha256 a",
        "openssl dgst -sha256 a | sed s/SHA2-/SHA/",
        "openssl dgst -sha512 -r a",
        "openssl dgst -sha3-256 a",
        "openssl dgst -sha3-512 a",
        "md5sum --tag a; sha1sum a; sha256sum a; sha512sum --tag a",
        CLEARSIGNED,
    ],
)
def test_other_strong_lists(script):
    sign_list(output_of(script))
    result = run(*VERIFY, "--check", "SUMS")
    assert (result.stdout.splitlines()[1:], result.stderr) == (["a: OK"], "")
    Path("a").write_text("changed")
    assert checked("SUMS", code=1) == [("a", "changed")]


def test_every_digit_of_every_strong_line_counts():
    line = output_of("sha512sum a")
    sign_list(output_of("sha256sum a") + line[:127] + b"01"[line[127] == 48 :][:1] + line[128:])
    assert checked("SUMS", code=1) == [("a", "changed")]


def test_a_weak_line_or_other_text_vouches_for_nothing():
    sign_list(output_of("echo Release 1; sha256sum a; md5sum b"))
    result = run(*VERIFY, "--check", "SUMS")
    assert result.stdout.splitlines()[1:] == ["a: OK"]
    assert "line 1" in result.stderr and "b is not checked" in result.stderr
    assert checked("SUMS", "b", code=1) == [("b", "not-listed")]


@pytest.fixture
def download():
    """The folder dl has the files x and sub/y, and their list, which names itself."""
    Path("dl/sub").mkdir(parents=True)
    Path("dl/x").write_text("x")
    Path("dl/sub/y").write_text("y")
    Path("dl/SUMS").touch()
    sign_list(output_of("find . -type f | sort | cut -c3- | xargs sha256sum", "dl"), "dl/SUMS")


def test_a_file_is_known_however_its_path_is_spelled(download, folder):
    assert checked("dl/SUMS") == [("dl/sub/y", "good"), ("dl/x", "good")]
    Path("link").symlink_to("dl")
    for name in ["dl/x", "dl/sub/../x", "link/x", f"{folder}/dl/x"]:
        assert checked("dl/SUMS", name) == [(name, "good")]
    Path("sub").symlink_to("dl/sub")
    assert [verdict for _, verdict in checked("link/SUMS", "sub")] == ["good"]
    assert checked("dl/SUMS", "a", code=1) == [("a", "not-listed")]


def test_two_different_files_under_one_name_never_pass(download):
    shutil.move("dl/x", "x")
    assert checked("dl/SUMS")[1:] == [("x", "good")]
    Path("dl/x").write_text("changed")
    assert checked("dl/SUMS", code=1)[1:] == [("dl/x", "changed"), ("x", "good")]
    assert checked("dl/SUMS", "x", code=1) == [("x", "good"), ("dl/x", "changed")]
    os.replace("x", "dl/x")
    Path("x").write_text("changed")
    assert checked("dl/SUMS", code=1)[1:] == [("dl/x", "good"), ("x", "changed")]


def test_a_folder_stands_for_the_listed_files_in_it(download, monkeypatch):
    shutil.copy("ro.pub", "dl")
    Path("dl/empty").mkdir()
    monkeypatch.chdir("dl")
    star = ["SUMS", "SUMS.fsig", "empty", "sub", "x"]
    assert checked("SUMS", *star) == [("sub/y", "good"), ("x", "good")]
    assert "lists no files" in run(*VERIFY, "--check", "SUMS", "empty", code=2).stderr
    Path("sub/y").unlink()
    assert checked("SUMS", *star, code=2) == [("sub/y", "error"), ("x", "good")]


def test_a_link_to_the_list_does_not_excuse_a_file(download):
    Path("dl/x").unlink()
    Path("dl/x").symlink_to("SUMS")
    assert checked("dl/SUMS", code=1)[1:] == [("dl/x", "changed")]
    assert checked("dl/SUMS", "dl/sub/y", "dl/x", code=1)[1:] == [("dl/x", "changed")]
