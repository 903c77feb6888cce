"""Forward-secure signatures: a stolen key cannot sign for the past.

A key's life is divided into numbered periods. As the secret key signs, it moves to the next period
and erases its ability to sign for earlier ones, while the public key stays the same.

    public_key = fsig.keygen("alice.key", "alice.pub")
    with fsig.Signer.open("alice.key") as signer:
        signature = signer.sign(b"release 1.0")  # and the key moves to its next period
    period = fsig.Verifier(public_key).verify(signature, b"release 1.0")

Verifying raises an exception unless the signature is to be trusted. Long calls release the GIL and
stop on Ctrl-C. Their `progress(stage, done, total)` can also stop them, by raising an exception.

`fsig.raw` has the schemes as their papers state them, and `fsig.hazmat` the calls that expose
secrets.
"""

from fsig import hazmat as hazmat
from fsig import raw as raw
from fsig._core import AgentClient as AgentClient
from fsig._core import AgentStatus as AgentStatus
from fsig._core import Extraction as Extraction
from fsig._core import Keyring as Keyring
from fsig._core import KeyringVersion as KeyringVersion
from fsig._core import KeyStatus as KeyStatus
from fsig._core import ListedSeal as ListedSeal
from fsig._core import LogCheckpoint as LogCheckpoint
from fsig._core import LogClient as LogClient
from fsig._core import LogClockStep as LogClockStep
from fsig._core import LogExcerpt as LogExcerpt
from fsig._core import LogLines as LogLines
from fsig._core import LogLoss as LogLoss
from fsig._core import LogRecord as LogRecord
from fsig._core import LogRecovery as LogRecovery
from fsig._core import LogReport as LogReport
from fsig._core import LogSpan as LogSpan
from fsig._core import LogWriter as LogWriter
from fsig._core import Parameters as Parameters
from fsig._core import Passphrase as Passphrase
from fsig._core import Prehashed as Prehashed
from fsig._core import Profile as Profile
from fsig._core import PublicKey as PublicKey
from fsig._core import Revocation as Revocation
from fsig._core import RunningSigner as RunningSigner
from fsig._core import SecretKeyInfo as SecretKeyInfo
from fsig._core import SetupProof as SetupProof
from fsig._core import Signature as Signature
from fsig._core import Signer as Signer
from fsig._core import TimeSpan as TimeSpan
from fsig._core import Verifier as Verifier
from fsig._core import audit as audit
from fsig._core import available_backends as available_backends
from fsig._core import backend as backend
from fsig._core import builtin_parameters as builtin_parameters
from fsig._core import extract_log as extract_log
from fsig._core import forbid_core_dumps as forbid_core_dumps
from fsig._core import keygen as keygen
from fsig._core import keygen_many as keygen_many
from fsig._core import list_seals as list_seals
from fsig._core import prove as prove
from fsig._core import secret_memory_locked as secret_memory_locked
from fsig._core import set_backend as set_backend
from fsig._core import set_threads as set_threads
from fsig._core import setup as setup
from fsig._core import threads as threads
from fsig._core import verify_excerpt as verify_excerpt
from fsig._core import verify_log as verify_log
from fsig._core import verify_seals as verify_seals
from fsig._core import version as _version
from fsig._handler import LogHandler as LogHandler
from fsig.exceptions import *  # noqa: F403

__version__ = _version
__all__ = [name for name in dir() if name[0] != "_" and name != "exceptions"]
