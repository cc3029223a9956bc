"""Passes on what gazelab logs in local workers, such as why they wait."""

import logging
import multiprocessing
import threading
from multiprocessing.connection import Connection

_LOG = logging.getLogger("gazelab")


class Notices:
    """Logs in this process, once, each message that any worker logs.

    Attributes:
        sender: What a worker gives to `send_notices`.
    """

    def __init__(self) -> None:
        self._receiver, self.sender = multiprocessing.Pipe(duplex=False)
        self._thread = threading.Thread(target=self._relay, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Log what has arrived, and stop."""
        self.sender.send(None)
        self._thread.join()

    def _relay(self) -> None:
        logged = set()
        while notice := self._receiver.recv():
            if notice not in logged:
                logged.add(notice)
                _LOG.log(*notice)


class _Sender(logging.Handler):
    def __init__(self, sender: Connection) -> None:
        super().__init__()
        self._sender = sender

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._sender.send((record.levelno, record.getMessage()))
        except OSError:  # The parent has gone.
            return


def send_notices(sender: Connection) -> None:
    """In a worker, send what gazelab logs to the parent."""
    _LOG.setLevel(logging.INFO)
    _LOG.addHandler(_Sender(sender))
    _LOG.propagate = False
