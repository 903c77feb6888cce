"""Connects Python's logging module to a sealed log."""

import atexit
import contextlib
import logging
import os
import sys
import threading
import time
import traceback
import weakref

from fsig._core import LogClient, LogWriter, _escaped
from fsig.exceptions import Error, InvalidArgument, KeyLocked, StorageError

_SECONDS_TO_WAIT = 10
_SECONDS_BETWEEN_LOOKS = 0.5


class _Family:
    """A log as the process that opened it shares it with its forks.

    One of them has the writer, and the others send to it. Whoever finds no writer opens the log
    again, so any of them may close its handler or die.
    """

    def __init__(self, writer: LogWriter) -> None:
        opener = writer._opener
        if opener is None:
            raise InvalidArgument("the writer has been closed")
        self._opener = opener
        self._writer: LogWriter | None = writer
        self._is_listening = False
        self._wants_writer = True
        # These three are set at the first fork.
        self._folder: int | None = None
        self._socket = ""
        self._client: LogClient | None = None
        self._lost = 0
        self._wait = _SECONDS_TO_WAIT

    def send(self, record: bytes) -> None:
        deadline = time.monotonic() + self._wait
        self._drop_unusable_writer()
        while self._writer is None:
            refusal = None
            if self._client is not None:
                self._client.note_lost(self._lost)
                self._lost = 0
                try:
                    self._client.send(record)
                    self._wait = _SECONDS_TO_WAIT
                    return
                except (KeyLocked, StorageError) as error:
                    refusal = error
            try:
                self._open()
            except (KeyLocked, StorageError) as error:
                # Another process is about to listen, or may open what this one's user may not.
                if time.monotonic() >= deadline:
                    self._wait = 0
                    raise error from refusal
                time.sleep(0.01)
        self._wait = _SECONDS_TO_WAIT
        self._writer.append_records(record)

    def note_lost(self, records: int) -> None:
        self._lost += records
        if self._writer is not None:
            # Even a writer that has failed keeps the count, for the next one.
            lost, self._lost = self._lost, 0
            with contextlib.suppress(Error):
                self._writer.note_lost(lost)

    def close(self, *, for_now: bool = False) -> None:
        self._wants_writer = for_now and self._wants_writer
        writer, self._writer = self._writer, None
        if writer is not None:
            writer.close()

    def keep_open(self) -> None:
        """Replaces a writer that has failed, or that was closed only for now.

        A quiet log needs its heartbeats, and forks that gave up their rights need this process.
        """
        self._drop_unusable_writer()
        if self._writer is None and self._wants_writer:
            with contextlib.suppress(Error):
                self._open()

    def _drop_unusable_writer(self) -> None:
        if self._writer is None:
            return
        try:
            self._writer.append(b"")
        except Error as error:
            with contextlib.suppress(Error):
                # An InvalidArgument means that the program has closed the writer itself.
                self.close(for_now=not isinstance(error, InvalidArgument))

    def before_fork(self, *, is_in_use: bool) -> None:
        if self._writer is None and not is_in_use:
            return
        if self._folder is None:
            # The outer folder keeps other users out. A fork that has become another user still gets
            # in, through the descriptor of the inner one.
            key = self._opener.secret_file
            outer = key.with_name(f".{key.name}.forks")
            outer.mkdir(0o700, exist_ok=True)
            outer.chmod(0o700)
            (outer / "inner").mkdir(exist_ok=True)
            (outer / "inner").chmod(0o711)
            self._folder = os.open(outer / "inner", os.O_PATH)
            weakref.finalize(self, os.close, self._folder).atexit = False
            self._socket = f"/proc/self/fd/{self._folder}/socket"
            self._client = LogClient(self._socket, wait=0)
        self.keep_open()
        self._listen()

    def in_child(self) -> None:
        self._writer = None
        self._wants_writer = False
        self._lost = 0

    def _open(self) -> None:
        writer = self._writer = self._opener.open()
        self._wants_writer = True
        self._is_listening = False
        self._listen()
        writer.note_lost(self._lost)
        self._lost = 0

    def _listen(self) -> None:
        if self._writer is not None and self._socket and not self._is_listening:
            self._writer.listen(self._socket, any_user=True)
            self._is_listening = True
            _start_keeper()


class LogHandler(logging.Handler):
    """Writes each record as one line of a sealed log.

    Give it either a `writer`, or the `socket` of one, such as `fsig log append --socket`. Text is
    escaped as the command escapes it, so that no message can pass for a second record.

    Closing the handler makes a seal and closes `writer`. The handler opens the log again if another
    record comes, or if `logging.config` closed it, so it keeps the key's passphrase.
    After a fork, the child's records go to the parent's writer.

    A record that cannot be written goes to `handleError`, and the log later counts it as lost.
    """

    def __init__(
        self,
        writer: LogWriter | None = None,
        level: int | str = logging.NOTSET,
        *,
        socket: str | os.PathLike[str] | None = None,
    ) -> None:
        self._log: _Family | LogClient
        if isinstance(writer, LogWriter) and socket is None:
            self._log = _Family(writer)
        elif writer is None and socket is not None:
            self._log = LogClient(socket)
        else:
            raise TypeError("give either a LogWriter, or `socket=` with the path of a socket")
        self._has_lost_some = False
        super().__init__(level)
        _handlers.add(self)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            text = self.format(record)
            try:
                data = text.encode(errors="surrogateescape")
            except UnicodeEncodeError:
                data = text.encode(errors="surrogatepass")
            self._log.send(_escaped(data).encode() + b"\n")
            self._has_lost_some = False
            if _is_exiting:
                self.close()
        except Exception:
            self.handleError(record)
            self._log.note_lost(1)
            self._has_lost_some = True

    def close(self) -> None:
        super().close()
        with self.lock or contextlib.nullcontext():
            if self._has_lost_some:
                with contextlib.suppress(Error):
                    self._log.send(b"")  # This passes the count on.
                    self._has_lost_some = False
            if isinstance(self._log, _Family):
                # logging.config closes every handler, even those that stay in use.
                callers = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
                for_now = any(
                    each.f_globals.get("__name__") == "logging.config" for each in callers
                )
                self._log.close(for_now=for_now)
                if for_now:
                    _start_keeper()


_handlers: weakref.WeakSet[LogHandler] = weakref.WeakSet()
_forking = threading.local()
_keeper: threading.Thread | None = None
_is_exiting = False


def _families() -> list[tuple[LogHandler, _Family]]:
    return [(each, each._log) for each in list(_handlers) if isinstance(each._log, _Family)]


def _is_in_use(handler: LogHandler) -> bool:
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return any(handler in getattr(logger, "handlers", []) for logger in loggers)


def _keep_open() -> None:
    for handler, family in _families():
        with handler.lock or contextlib.nullcontext():
            if _is_in_use(handler) and not _is_exiting:
                family.keep_open()


def _start_keeper() -> None:
    def keep_looking() -> None:
        while not _is_exiting:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            _keep_open()

    global _keeper
    if not _is_exiting and (_keeper is None or not _keeper.is_alive()):
        _keeper = threading.Thread(target=keep_looking, name="fsig", daemon=True)
        _keeper.start()


def _before_fork() -> None:
    """A child can wipe its copy of the key only if no thread is using the writer at the fork."""
    _forking.locks = []
    for handler, family in _families():
        # logging.config takes this lock after one that the fork is about to take.
        if handler.lock is not None and handler.lock.acquire(timeout=2):
            _forking.locks.append(handler.lock)
        family.before_fork(is_in_use=_is_in_use(handler))


def _in_parent() -> None:
    for lock in _forking.locks:
        lock.release()


def _in_child() -> None:
    """Logging has already given each handler a new lock."""
    for _, family in _families():
        family.in_child()


@atexit.register
def _close_all() -> None:
    """Logging itself forgets a handler once `dictConfig` has closed it."""
    global _is_exiting
    _is_exiting = True
    for handler in list(_handlers):
        handler.close()


os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
