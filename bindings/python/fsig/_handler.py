"""Connects Python's logging module to a sealed log."""

import logging

from fsig._core import LogWriter

# A backslash, and all that a terminal obeys or that `str.splitlines` takes for a line's end.
_ESCAPES = {
    code: ascii(chr(code))[1:-1]
    for code in [*range(0x20), ord("\\"), *range(0x7F, 0xA0), 0x2028, 0x2029]
}


class LogHandler(logging.Handler):
    """Writes each record as one line of a sealed log.

    Backslashes and control characters are escaped, so that no message can pass for a second
    record. Closing the handler makes the last seal and closes `writer`. Python closes every handler
    at exit, and also in `logging.config.dictConfig`, so add this one after such a call.
    """

    def __init__(self, writer: LogWriter, level: int | str = logging.NOTSET) -> None:
        super().__init__(level)
        self._writer = writer

    def emit(self, record: logging.LogRecord) -> None:
        try:
            line = self.format(record).translate(_ESCAPES) + "\n"
            self._writer.append(line.encode(errors="backslashreplace"))
        except Exception:
            self.handleError(record)

    def close(self) -> None:
        super().close()
        self._writer.close()
