"""`fsig git setup` and `fsig git verify`, under real git."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import FSIG, run
from support.team import add_keepers, add_keys, policy, publish

RING = "work/team.keyring"


def rules(name, **more):
    return {"namespaces": ["git"], "emails": [f"{name}@example.org"], **more}


def git(*arguments, at="work", **options):
    return run("-C", at, *arguments, program="git", **options).stdout.strip()


def as_member(name, key=None):
    return [
        "-c",
        f"user.email={name}@example.org",
        "-c",
        f"user.signingkey={Path.cwd()}/{key or name}.key",
    ]


def commit(name="alice", *flags, key=None, **options):
    git(*as_member(name, key), "commit", "--allow-empty", "-am", "a change", *flags, **options)
    return git("rev-parse", "HEAD")


def history(*flags, code=0, at="work"):
    return json.loads(run("git", "verify", *flags, "--json", cwd=at, code=code).stdout)


def problems(*flags, code=1):
    return [
        (each["tag"] or each["object"], each["verdict"])
        for each in history(*flags, code=code)["problems"]
    ]


def republish(alice=None, bob=None, **others):
    policy(alice=rules("alice", **alice or {}), bob=rules("bob", **bob or {}), **others)
    return publish(file=RING)["pin"]


def with_old_copy(name):
    """The options of a commit on a machine where a copy of the key is not known to be old."""
    return {"key": name, "env": {**os.environ, "XDG_STATE_HOME": str(Path("theirs").absolute())}}


@pytest.fixture(autouse=True)
def pin(folder, monkeypatch, request):
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    Path(".gitconfig").write_text(
        "[user]\nname = A\nemail = alice@example.org\n[init]\ndefaultBranch = main"
    )
    git("init", f"--object-format={getattr(request, 'param', 'sha1')}", "work", at=".")
    add_keepers("safe")
    add_keys("alice", "bob")
    pin = republish()
    run("git", "setup", "-k", "../alice.key", "--keyring", "team.keyring", "--pin", pin, cwd="work")
    git("add", "team.keyring")
    commit()
    return pin


@pytest.mark.parametrize("pin", ["sha1", "sha256"], indirect=True)
def test_merges_tags_ranges_and_shallow_clones(pin):
    git("checkout", "-b", "side")
    commit("bob")
    git("checkout", "main")
    commit()
    git("merge", "side", "-m", "a merge")
    git("tag", "v1", "-m", "a release")
    Path("work/deep").mkdir()
    result = history("v1", at="work/deep")
    assert (result["commits"], result["tags"], result["keyring"]["version"]) == (4, 1, 1)
    assert result["signers"][0] == {"name": "alice", "objects": 4, "last_period": 3}
    assert history("side..main")["commits"] == 2
    git("clone", "--depth=1", f"file://{Path.cwd()}/work", "shallow", at=".")
    result = history("--keyring", "team.keyring", "--pin", pin, at="shallow")
    assert (result["commits"], result["missing_parents"]) == (1, 2)
    assert "nothing" in run("git", "verify", "nothing", cwd="work", code=2).stderr


def test_one_bad_commit_anywhere_decides_and_since_accepts_a_beginning():
    unsigned = commit("alice", "--no-gpg-sign")
    borrowed = commit("alice", key="bob")
    git("verify-commit", borrowed, code=1)
    commit()
    assert problems() == [(unsigned, "not-signed"), (borrowed, "other-address")]
    assert history("--since", borrowed)["commits"] == 1
    git("replace", "--graft", "HEAD")
    assert len(problems()) == 2


def test_a_key_with_no_addresses_cannot_take_anothers():
    add_keys("carol")
    republish(carol={"namespaces": ["git"]})
    commit("carol")
    assert (
        problems(f"{git('rev-parse', 'HEAD')}..{commit('bob', key='carol')}")[0][1]
        == "other-address"
    )


def test_a_cutoff_reaches_back_and_honest_work_is_vouched_for():
    honest, thiefs = commit("bob"), commit("bob")
    republish(bob={"before": 0})
    result = history(code=4)
    assert [each["object"] for each in result["problems"]] == [honest, thiefs]
    republish(bob={"before": 0, "vouched": [result["problems"][0]["vouch"]]})
    assert problems(code=4) == [(thiefs, "after-cutoff")]
    assert git("log", "--format=%G?") == "R\nG\nG"
    git("checkout", "team.keyring")
    assert problems(code=4) == [(thiefs, "after-cutoff")]


def test_the_newest_keyring_in_the_history_judges_it(pin, state):
    commit("bob")
    republish(bob={"before": 0})
    commit()
    git("branch", "fetched")
    git("checkout", "HEAD~", "--", "team.keyring")
    commit("bob")
    shutil.rmtree(state / "keyrings")
    for kept in Path("work/.git").glob("fsig-*"):
        kept.unlink()
    assert "taken back" in run("git", "verify", cwd="work", code=1).stderr
    git("checkout", "HEAD~2")
    assert history("fetched", code=4)["keyring"]["version"] == 2


def test_a_strangers_tag_or_graft_hides_no_commit():
    start = git("rev-parse", "--short", "HEAD")
    commit("alice", "--no-gpg-sign")
    commit()
    for name in start, "main":
        git("update-ref", f"refs/tags/{name}", "HEAD")
    for flags in [["--since", start], [f"{start}..HEAD"], ["main"], ["HEAD^{tree}"]]:
        assert "does not name one thing" in run("git", "verify", *flags, cwd="work", code=2).stderr
    Path("work/.git/info/grafts").write_text(git("rev-parse", "HEAD") + "\n")
    assert "git hides" in run("git", "verify", cwd="work", code=2).stderr


def test_a_commit_cannot_be_older_than_its_ancestors():
    shutil.copy("bob.key", "other.key")
    shutil.copy("bob.key", "kept.key")
    commit("bob")
    commit("bob")
    commit()
    backdated = commit("bob", **with_old_copy("kept"))
    assert problems() == problems("HEAD~..") == [(backdated, "out-of-order")]

    # Git also takes a parent's hash in capitals.
    text = git("cat-file", "commit", "HEAD")
    parent = git("rev-parse", "HEAD~")
    headers = text[: text.index("gpgsig ")].replace(parent, parent.upper())
    signing = {
        "program": Path(FSIG).with_name("fsig-git"),
        "env": {**os.environ, "XDG_STATE_HOME": "/dev/null"},
    }
    block = run("-bsau", "other.key", input=f"{headers}\nx\n", **signing).stdout
    signed = f"{headers}gpgsig {block.rstrip().replace(chr(10), chr(10) + ' ')}\n\nx\n"
    stored = git("hash-object", "-tcommit", "-w", "--literally", "--stdin", input=signed)
    assert problems(stored) == [(stored, "out-of-order")]


def test_no_new_commit_is_made_of_a_signed_one():
    commit()
    text = git("cat-file", "commit", "HEAD") + "\n"
    start, end = text.index("gpgsig "), text.index("\n\n") + 1
    rest, after_tree = text[:start] + text[end:], text.index("\n") + 1
    for varied in [
        text[:end] + "gpgsig-sha256 more\n" + text[end:],
        text[:end] + text[start:],
        rest[:after_tree] + text[start:end] + rest[after_tree:],
        text.replace("a change", "another"),
    ]:
        stored = git("hash-object", "-tcommit", "-w", "--literally", "--stdin", input=varied)
        assert problems(stored)[0][0] == stored


def test_a_tag_must_be_signed_under_its_own_name():
    git("tag", "v1", "-m", "a release")
    git("update-ref", "refs/tags/v2", "v1")
    git("update-ref", "refs/tags/v3", "HEAD")
    git("tag", "--no-sign", "v4", "-m", "a release")
    assert problems("--tags") == [("v2", "other-name"), ("v3", "not-signed"), ("v4", "not-signed")]
    assert problems("v2") == [("v2", "other-name")] and history("v3^{}")["tags"] == 0


def test_setup_shuts_other_verifiers_out_and_keeps_a_folder_out_of_the_work_tree():
    if not shutil.which("ssh-keygen"):
        pytest.skip("no ssh-keygen")
    run("-qN", "", "-ted25519", "-f", "ssh", program="ssh-keygen")
    Path("allowed").write_text(f"* {Path('ssh.pub').read_text()}")
    git("config", "--global", "gpg.ssh.allowedSignersFile", Path("allowed").absolute())
    ssh = ["-c", "gpg.format=ssh", "-c", "gpg.ssh.program=ssh-keygen"]
    git(*ssh, "commit", "--allow-empty", "-mssh", f"-S{Path('ssh').absolute()}")
    git(*ssh, "verify-commit", "HEAD")
    git("verify-commit", "HEAD", code=1)
    assert problems()[0][1] == "not-signed"

    shutil.copytree("team", "work/team")
    assert "work tree" in run("git", "setup", "--keyring", "team", cwd="work", code=2).stderr
    run("git", "setup", "--keyring", "../team", "--since", "HEAD", cwd="work")
    assert "keyring" not in history()


@pytest.fixture(params=["in the commits", "on the server"])
def push(pin, request):
    """Pushes to a server that has the guide's hook, and returns what it says."""
    git("init", "--bare", "server", at=".")
    keyring = (
        "team.keyring"
        if request.param == "in the commits"
        else shutil.copy(RING, Path("copy").absolute())
    )
    run("git", "setup", "--keyring", keyring, "--pin", pin, cwd="server")
    hook = Path("server/hooks/pre-receive")
    hook.write_text(f"#!/bin/sh\nexec {FSIG} git verify --push\n")
    hook.chmod(0o755)

    def push(*refs, code=0):
        return run("-C", "work", "push", "-f", "../server", *refs, program="git", code=code).stderr

    push("main")
    return push


def test_a_push_brings_a_newer_keyring_and_never_an_older_one(push):
    git("branch", "old")
    first = Path(RING).read_text()
    republish(bob={"before": 5})
    commit()
    assert "keyring: version 2" in push("main")
    git("checkout", "old")
    commit()
    assert "keyring: version 2" in push("old")
    assert "older version 1" in push("old:main", code=1)
    for text, says in [(first, "older version 1"), ("", "does not verify")]:
        git("checkout", "-B", "attempt", "main")
        Path(RING).write_text(text)
        commit()
        assert says in push("attempt", code=1) and says in push("attempt:main", code=1)
    git("tag", "back", "-m", "a release")
    push("back", code=1)
    push(":old")
    assert history(at="server")["commits"] == 2


def test_a_member_who_is_cut_off_cannot_push_a_backdated_commit(push):
    shutil.copy("bob.key", "kept.key")
    commit("bob")
    republish(bob={"before": 1})
    commit()
    assert "has a cutoff" in push("main", code=1)
    push("main~:refs/heads/main")
    push("main")
    commit("bob", **with_old_copy("kept"))
    git("verify-commit", "HEAD")
    assert "has a cutoff" in push("main", code=1) + push("HEAD:refs/heads/new", code=1)
    git("reset", "--hard", "HEAD~")
    git("update-ref", "refs/tags/light", "HEAD")
    assert "tag light: NOT SIGNED" in push("light", code=1)
    git("tag", "v1", "-m", "a release")
    push("v1")


def test_a_side_branch_from_before_a_cutoff_does_not_reach_main(push):
    git("checkout", "-b", "side")
    commit("bob")
    push("side")
    git("checkout", "main")
    republish(bob={"before": 0})
    commit()
    push("main")
    git("merge", "side", "-m", "a merge")
    git("tag", "v1", "side", "-m", "a release")
    for ref in "main", "side:refs/heads/release", "v1":
        assert "NOT TRUSTED: signed by bob" in push(ref, code=1)
    assert "in place of another" in push(f"main~:refs/replace/{git('rev-parse', 'side')}", code=1)
    git("notes", "add", "-m", "a note")
    push("refs/notes/commits")
