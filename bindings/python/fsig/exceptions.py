"""The exceptions that fsig raises. All are kinds of `Error`, and `fsig` itself has every name.

An argument of the wrong type raises Python's own TypeError.
"""

import pathlib as _pathlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from fsig._core import LogReport


class Error(Exception):
    """Any failure in fsig. Its message may quote a stranger, so it escapes what isn't plain."""

    def __str__(self) -> str:
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in super().__str__())


class VerificationError(Error):
    """A signature or a log is not to be trusted."""

    period: int | None = None
    """The period of a signature that is genuine, but not trusted."""
    vouch: bytes | None = None
    """What a keyring's policy lists in `vouched` to trust a signature that is past a cutoff."""
    report: "LogReport | None" = None
    """What was found in a log, including any part that can still be trusted."""


class InvalidSignature(VerificationError):
    """The signature is not a valid one by its key on this data."""


class OtherKey(VerificationError):
    """The signature or the log names a key that is not among the trusted keys."""


class OtherNamespace(VerificationError):
    """The signature is genuine, but was made for another namespace."""


class NotAllowed(VerificationError):
    """The signature is genuine, but the keyring's policy does not give its key the namespace."""


class StaleKeyring(VerificationError):
    """The signature is genuine, but the signed keyring has expired, and so may lack a cutoff."""


class BadKeyring(VerificationError):
    """A signed keyring is forged, has another pin, or is older than or a fork of one seen here."""


class AfterCutoff(VerificationError):
    """The signature or a seal is genuine, but its period is not before the key's cutoff."""


class FromFuture(VerificationError):
    """The signature or the last seal is genuine, but by the clock its time has not come."""


class BatchFailed(VerificationError):
    """Some signatures of a batch, or files of a list, are not to be trusted. The others are."""

    failures: dict[int | _pathlib.Path, Error]
    """What verifying each of them alone would raise, by its position in the batch or its path."""


class Changed(VerificationError):
    """A file does not have the hash that a signed list gives for it."""


class NotListed(VerificationError):
    """A signed list gives no strong hash of a file that was named."""


class Tampered(VerificationError):
    """A log's sealed bytes or its seals are changed or missing."""


class BeginningMissing(VerificationError):
    """A log's oldest file comes after a rotation, so earlier files or a `start` are needed."""


class FileNotGiven(VerificationError):
    """Seals are missing between two files of a log, and their file is there but was left out."""


class StrayFile(VerificationError):
    """One file has no seals, as an editor's backup would, and the others form a whole log."""


class CutShort(VerificationError):
    """A log is genuine, but a checkpoint or a revocation shows that it had more seals."""


class Stale(VerificationError):
    """A log is genuine, but its last seal is older than `max_age`, or the keyring has expired."""


class LinesLost(VerificationError):
    """A log is genuine, but a copy of one file lacks its last lines, as after `copytruncate`."""


class UnsealedTail(VerificationError):
    """A log is good as far as it is sealed, and unsealed bytes follow."""


class KeyRefused(Error):
    """A secret key cannot do what was asked."""


class KeySpent(KeyRefused):
    """The key has too few periods left."""


class PeriodPassed(KeyRefused):
    """The key has already moved past that period."""


class OutOfRange(KeyRefused):
    """That period is beyond the end of the key's life."""


class TooFar(KeyRefused):
    """The key would move so far that a person should first confirm that the clock is right."""


class KeyInUse(KeyRefused):
    """The key is somebody else's for now. Its subclasses say whether to try again."""


class KeyLocked(KeyInUse):
    """Another signer or process holds the key or the log. Try again once that has finished."""


class AgentBusy(KeyInUse):
    """The agent had no room, or was stopping, and signed nothing. Try again soon."""


class Forked(KeyInUse):
    """The key was opened before a fork, and is the parent's. Trying again will never help."""


class KeyMismatch(KeyRefused):
    """The secret, or the agent's key, does not belong to this public key."""


class WrongUse(KeyRefused):
    """The key is not for this use, as when a log's key is asked to sign a file."""


class ClockBehind(KeyRefused):
    """By the clock, the key's current period has not begun."""


class RolledBack(KeyRefused):
    """A key file, its ratchet file or its log is an old copy."""


class WrongPassphrase(Error):
    """The key has a passphrase, and a wrong one or none was given."""


class InvalidArgument(Error, ValueError):
    """An argument has a wrong value, or the object has been closed."""


class Malformed(Error, ValueError):
    """The input is damaged, or is not of the expected kind."""


class TooLarge(Error, ValueError):
    """The input exceeds a documented limit."""


class Unsupported(Error):
    """The input needs a newer fsig, a newer OpenSSL or another CPU."""


class Weak(Error):
    """The sizes are too small for real use, and `allow_weak` was not set."""


class BadRevocation(Error):
    """A revocation is forged, unauthorised, or about a key that is not trusted."""


class Unsound(Error):
    """No correct setup gives these parameters, or they do not have the expected fingerprint."""


class Unaudited(Error):
    """The parameters are unchecked, and an audit is slow: give `fingerprint`, or call `audit`."""


class StorageError(Error, OSError):
    """The system could not read or write a file, or could not reach a socket."""


class Exists(StorageError, FileExistsError):
    """The output file exists, and `overwrite` was not set."""


class InternalError(Error):
    """A self-check failed, or a library that fsig uses did."""


class UnprotectedWarning(UserWarning):
    """A key has signed in its last period, so those signatures have no forward security."""
