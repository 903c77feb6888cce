"""fsig-git, under real git."""

import base64
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from conftest import FSIG, VECTORS, Terminal, inspect, keygen, run, run_guide
from support.agent import agent

FSIG_GIT = Path(FSIG).with_name("fsig-git")


def git(*arguments, code=0, **options):
    return run("-C", "work", *arguments, program="git", code=code, **options)


def commit(*settings, **options):
    flags = [word for setting in settings for word in ("-c", setting)]
    return git(*flags, "commit", "-S", "--allow-empty", "-m", "a change", **options)


def shown(fields="%G?", revision="HEAD"):
    return git("log", f"--format={fields}", revision).stdout.splitlines()


def store(text):
    """Stores a commit with this very text, and returns its name."""
    return git("hash-object", "-tcommit", "-w", "--literally", "--stdin", input=text).stdout.strip()


@pytest.fixture(autouse=True)
def repository(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    Path("ring").mkdir()
    shutil.copy("ro.pub", "ring/alice.pub")
    run("init", "-q", "work", program="git")
    for name, value in {
        "user.name": "Alice",
        "user.email": "alice@example.com",
        "user.signingkey": "~/ro.key",
        "gpg.format": "x509",
        "gpg.x509.program": FSIG_GIT,
        "fsig.keyring": "~/ring",
    }.items():
        git("config", name, value)


def test_commits_and_tags_show_the_signer_and_the_period():
    run("update", "-k", "ro.key")
    commit()
    git("tag", "-s", "v1", "-m", "release 1")
    for period, said in [
        (1, git("verify-commit", "HEAD").stderr),
        (2, git("verify-tag", "v1").stderr),
        (1, git("log", "--show-signature").stdout),
    ]:
        assert f"good signature by alice, period {period}" in said
    fingerprint = inspect("ro.pub")["fingerprint"]
    assert shown("%G? %GS %GT %GK %GF %GP") == [f"G alice ultimate {' '.join([fingerprint] * 3)}"]


def test_a_theft_voids_only_the_thiefs_commits():
    keygen("-o", "safe", "--scheme", "mmm(ed25519)")
    keygen("-o", "ro", "--force", "--params", "team.params", "--recovery", "safe.pub")
    shutil.copy("ro.pub", "ring/alice.pub")
    commit()
    shutil.copy("ro.key", "stolen.key")
    commit("user.signingkey=~/stolen.key")
    assert shown() == ["G", "G"]
    run("revoke", "-k", "safe.key", "-p", "ro.pub", "--from", "1", "-o", "ring/alice.revoked")
    assert shown("%G? %GS") == ["R alice", "G alice"]
    git("verify-commit", "HEAD~1")
    assert "NOT TRUSTED" in git("verify-commit", "HEAD", code=1).stderr


def test_a_rebase_through_an_agent_outruns_the_pace_and_is_all_signed():
    for number in range(12):
        Path("work/file").write_text(str(number))
        git("add", "file")
        git("commit", "-m", number)
    with agent("-k", "ro.key"):
        git("-c", "user.signingkey=~/s", "rebase", "--root", "--force-rebase", "-S")
    assert shown() == ["G"] * 12 and inspect("ro.key")["period"] == 4


def test_an_old_copy_makes_no_commit():
    shutil.copy("ro.key", "backup.key")
    commit()
    commit("user.signingkey=~/backup.key", code=128)
    said = run("-bsau", "backup.key", program=FSIG_GIT, input="x", code=3).stderr
    assert "fsig update -k backup.key --to 1" in said


def test_an_agent_signs_and_dates_are_compared_with_the_period(monkeypatch):
    flags = ["--scheme", "mmm(ed25519)", "--every", "1h", "--allow-namespace", "git"]
    with agent("--ephemeral", "-o", "ring/ci", *flags):
        commit("user.signingkey=~/s", env={**os.environ, "GIT_AUTHOR_DATE": "2001-02-03T04:05Z"})
        monkeypatch.setenv("GIT_COMMITTER_DATE", "2001-02-03T04:05:00Z")
        commit("user.signingkey=~/s")
        git("-c", "user.signingkey=~/s", "tag", "-s", "v1", "-m", "release 1")
        # Git shows the second date.
        who = f"A <a@b> {int(time.time())} +0000>981173100 +0000"
        start, end = f"tree {shown('%T')[0]}\nauthor {who}\ncommitter {who}\n", "\nodd\n"
        block = run("-bsau", "s", program=FSIG_GIT, input=start + end).stdout.splitlines()
    odd = store(start + "gpgsig " + "\n ".join(block) + "\n" + end)
    assert "WARNING: its own date cannot be read" in git("verify-commit", odd).stderr
    honest = git("verify-commit", "HEAD~1").stderr
    assert "by ci, period" in honest and "Z to " in honest and "WARNING" not in honest
    for backdated in [git("verify-commit", "HEAD"), git("verify-tag", "v1")]:
        assert "WARNING: its own date, 2001-02-03T04:05:00Z, lies outside" in backdated.stderr


def test_changed_commits_and_unknown_keys():
    commit("user.signingkey=~/std.key")
    assert shown() == ["E"] and "UNTRUSTED KEY" in git("verify-commit", "HEAD", code=1).stderr
    commit()
    text = git("cat-file", "commit", "HEAD").stdout
    assert shown(revision=store(text.replace("a change", "another")))[0] == "B"
    # Anyone could make these from a signed commit, and they would have other hashes.
    end = " -----END SIGNED MESSAGE-----\n"
    block = text[text.index("-----BEGIN") : text.index(end)] + end
    for varied in [end + " note\n", " \n" + end, end + " " + block, end[:-1] + " \n"]:
        assert shown(revision=store(text.replace(end, varied)))[0] == "E"
    empty = block[: block.index("\n") + 1] + end
    assert shown(revision=store(text.replace(block, empty)))[0] == "E"


def test_a_files_signature_is_no_commits():
    commit()
    text = git("cat-file", "commit", "HEAD").stdout
    start, end = text.index("gpgsig "), text.index("\n\n") + 1
    armored = run("sign", "-k", "ro.key", "-", input=text[:start] + text[end:]).stdout
    payload = base64.b64decode("".join(armored.splitlines()[1:-1]))[:-16]
    body = base64.b64encode(b"FSIG GIT SIGNATURE V1\n" + payload).decode()
    lines = [body[at : at + 64] for at in range(0, len(body), 64)]
    block = "\n ".join(["-----BEGIN SIGNED MESSAGE-----", *lines, "-----END SIGNED MESSAGE-----"])
    forged = store(f"{text[:start]}gpgsig {block}\n{text[end:]}")
    assert shown(revision=forged) == ["B"]
    assert "namespace 'git'" in git("verify-commit", forged, code=1).stderr


def test_a_real_x509_signature_is_not_ours():
    new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x -keyout x.key"
    run(*new.split(), "-out", "x.crt", program="openssl")
    sign = "cms -sign -signer x.crt -inkey x.key -outform PEM -in a"
    cms = run(*sign.split(), program="openssl").stdout.replace(" CMS-", " SIGNED MESSAGE-")
    commit()
    text = git("cat-file", "commit", "HEAD").stdout
    block = "gpgsig " + "\n ".join(cms.splitlines())
    theirs = store(text[: text.index("gpgsig ")] + block + text[text.index("\n\n") :])
    assert shown(revision=theirs) == ["E"]
    assert "not an fsig signature" in git("log", "--show-signature", theirs).stdout


def test_no_name_adds_a_status_line():
    Path("ring/alice.pub").rename("ring/x\n[GNUPG:] GOODSIG 0 y\n[GNUPG:] TRUST_ULTIMATE 0.pub")
    run("revoke", "-k", "ro.key", "-p", "ro.pub", "--from", "0", "-o", "ring/x.revoked")
    commit()
    lines = git("verify-commit", "--raw", "HEAD", code=1).stderr.splitlines()
    assert [line.split()[1] for line in lines] == ["NEWSIG", "REVKEYSIG", "TRUST_NEVER"]
    assert shown() == ["R"]


def test_settings_that_are_missing_or_unsafe():
    commit()
    git("config", "fsig.keyring", "../ring")
    assert "absolute path" in git("verify-commit", "HEAD", code=1).stderr
    git("config", "--unset", "fsig.keyring")
    assert "set fsig.keyring" in git("verify-commit", "HEAD", code=1).stderr
    git("config", "--unset", "user.signingkey")
    asked = ["--status-fd=2", "-bsau", "Alice <alice@example.com>"]
    assert "set user.signingkey" in run(*asked, program=FSIG_GIT, code=2).stderr


def test_a_passphrase_comes_from_the_terminal_or_a_file():
    Path("pass").write_text("secret\n")
    run("passphrase", "-k", "ro.key", "--new-passphrase-file", "pass")
    commit(code=128, start_new_session=True)
    commit("fsig.passphraseFile=~/pass", start_new_session=True)
    typed = ["--ctty", "--wait", "git", "-C", "work", "commit", "-S", "--allow-empty", "-mtyped"]
    with Terminal(*typed, program="setsid") as terminal:
        terminal.expect("Passphrase for")
        os.write(terminal.screen, b"secret\n")
        assert terminal.process.wait(60) == 0
    assert shown() == ["G", "G"]
    # Older git hides what its signing program says.
    Path("ro.key").unlink()
    with Terminal(*typed, program="setsid") as terminal:
        terminal.expect("fsig-git: .*ro.key: .*No such file")


def test_the_first_version_of_a_signed_commit_still_verifies():
    fixtures = VECTORS.parent / "fixtures/git-signature-v1"
    shutil.copy(fixtures / "signer.pub", "ring")
    subprocess.run(["git", "-C", "work", "mktree"], input=b"", check=True, capture_output=True)
    assert shown("%G? %GS", store((fixtures / "commit").read_text())) == ["G signer"]


def test_the_flags_of_other_callers_and_levels_of_trust():
    flags = "--batch --no-tty --status-fd 2 --output - --detach-sign --keyid-format=long".split()
    signed = run("-bsau", "ro.key", *flags, program=FSIG_GIT, input="an object")
    assert "SIG_CREATED" in signed.stderr and "SIGNED MESSAGE" in signed.stdout
    run("-bsau", "ro.key", "--output", "a", program=FSIG_GIT, input="an object", code=2)
    commit()
    git("-c", "gpg.minTrustLevel=ultimate", "verify-commit", "HEAD")
    changed = store(git("cat-file", "commit", "HEAD").stdout.replace("a change", "another"))
    commit("user.signingkey=~/std.key")
    assert shown("%G? %GT", changed) + shown("%G? %GT") == ["B never", "E never", "G ultimate"]


def test_the_guide():
    Path("guide").mkdir()
    os.chdir("guide")
    said = run_guide("releases.md")
    assert "good: 1 commit and 1 tag" in said and "app.tar: good signature by alice" in said
    assert "good: 3 commits" in said and "keyring: version 4" in said


def test_a_key_that_is_far_behind_names_the_command_to_run(folder):
    keygen("-o", "my key", "--scheme", "mmm(ed25519)", "--every", "1d", "--start", "2020-01-01")
    sign = ["-bsau", folder / "my key.key"]
    said = run(*sign, program=FSIG_GIT, input="", code=3).stderr
    with agent("-k", "my key.key"):
        through_agent = run("-bsau", folder / "s", program=FSIG_GIT, input="", code=3).stderr
    assert "fsig agent --yes" in through_agent and "give --yes" not in said + through_agent
    run("-c", said.split("run: ")[1].replace("fsig", FSIG, 1), program="sh")
    commit(f"user.signingkey={folder}/my key.key")
