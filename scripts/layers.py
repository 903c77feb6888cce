"""The project's layers, as docs/architecture.md describes them."""

from pathlib import Path

# The library, from the bottom up. A file may use its own layer and those before it. Each layer is a
# folder without its subfolders, and comes with the public headers that it is the first to need.
LIBRARY = {
    "src": "bytes.hpp error.hpp export.h runtime.hpp",
    "src/secret": "secret.hpp",
    "src/encoding": "progress.hpp",
    "src/os": "",
    "src/hash": "",
    "src/state": "",
    "src/arith/backends": "",
    "src/arith": "",
    "sequencer/engine": "",
    "sequencer": "",
    "sequencer/primes": "prime_hash.hpp",
    "sequencer/parameters": "parameters.hpp period.hpp",
    "sequencer/setup/work": "setup.hpp",
    "sequencer/setup/proof": "proof.hpp",
    "sequencer/setup": "",
    "sequencer/api": "sequencer.hpp",
    "schemes/base": "hazmat.hpp raw.hpp scheme.hpp",
    "schemes/leaves": "",
    "schemes/hw": "",
    "schemes/generic": "",
    "schemes": "scheme_name.hpp",
    "formats": "files.hpp passphrase.hpp public_key.hpp revocation.hpp signature.hpp "
    "time.hpp git.hpp",
    "trust/builtin": "builtin.hpp",
    "trust": "checksums.hpp keyring.hpp parameter_checks.hpp verifier.hpp",
    "trust/git": "git_history.hpp",
    "keys/store": "keygen.hpp ratchet.hpp signer.hpp",
    "keys/tpm": "",
    "keys/ratchet": "",
    "keys": "cardano.hpp keeper.hpp running_signer.hpp",
    "keys/agent": "agent.hpp",
    "log": "log.hpp log_client.hpp log_excerpt.hpp fsig.hpp",
    "bindings/c": "fsig.h",
}
PUBLIC = "include/fsig"
HEADERS = {name: layer for layer, names in LIBRARY.items() for name in names.split()}

# These headers are not installed, but our own programs may use them as they do the public ones.
HELPERS = {"src/messages.hpp", "formats/helpers.hpp", "keys/store/helpers.hpp"}

RIVALS = [f"bench/rivals/{name}" for name in ("bliss", "itkis_reyzin", "linear", "paper_trees")]

# What each other folder may use besides itself.
PROGRAMS = {
    "bindings/python": [],
    "bindings/python/core": [PUBLIC],
    "examples": [PUBLIC],
    "reference": [],
    "cli/terminal": [PUBLIC],
    "cli/searchers": [PUBLIC],
    "cli/shared": [PUBLIC, "cli/terminal", "cli/searchers"],
    "cli/commands": [PUBLIC, "cli/terminal", "cli/shared"],
    "cli/git": [PUBLIC, "cli/terminal", "cli/shared"],
    "cli": [PUBLIC, "cli/terminal", "cli/shared", "cli/commands"],
    "bench/timing": [PUBLIC],
    "bench/python": [PUBLIC],
    "bench/baselines": [PUBLIC, "bench/timing", "reference", "src/arith"],
    **{folder: [PUBLIC, *LIBRARY] for folder in RIVALS},
    "bench/rivals/paper_trees": [PUBLIC, *LIBRARY, "bench/rivals/linear"],
    "bench/rivals": [PUBLIC, *RIVALS],
    "bench/compare": [PUBLIC, "bench/timing", "bench/rivals", "cli/terminal", *RIVALS, *LIBRARY],
}


def layer_of(file: Path) -> str:
    """A public header counts as part of the layer that `LIBRARY` lists it with."""
    folder = file.parent.as_posix()
    return HEADERS.get(file.name, folder) if folder == PUBLIC else folder


def is_known(file: Path) -> bool:
    return layer_of(file) in LIBRARY or layer_of(file) in PROGRAMS or is_for_tests(file)


def is_for_tests(file: Path) -> bool:
    return file.parts[0] == "tests" or file.parts[0] == "packaging"


def may_use(user: Path, used: Path) -> bool:
    upper, lower = layer_of(user), layer_of(used)
    if user.parent == Path(PUBLIC) and used.parent != user.parent:
        return False
    if upper == lower or is_for_tests(user):
        return True
    if upper in PROGRAMS:
        folder = PUBLIC if used.as_posix() in HELPERS else used.parent.as_posix()
        return folder in PROGRAMS[upper]
    order = list(LIBRARY)
    return lower in order and order.index(lower) < order.index(upper)
