"""A simulated TPM on a socket, behind a relay that records and disturbs its bus."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from support.agent import wait_until

NV_DEFINE, NV_WRITE = 0x12A, 0x137
NV_SPACE, NV_RATE = 0x14B, 0x920
FIRST_INDEX = 0x01B00000 + (os.geteuid() & 0xFFFF) * 16


def failure(code):
    """A TPM's answer that has only an error code."""
    return b"\x80\x01\0\0\0\x0a" + code.to_bytes(4, "big")


def indices_of(store):
    """The first index of a store, and the password of both."""
    data = store.read_bytes()
    at = 42 + int.from_bytes(data[38:42], "big") + 64
    return int.from_bytes(data[at : at + 4], "big"), data[at + 4 : at + 36]


def receive(connection):
    head = connection.recv(10, socket.MSG_WAITALL)
    left = int.from_bytes(head[2:6], "big") - 10
    return head + connection.recv(left, socket.MSG_WAITALL) if left > 0 else head


class Tpm:
    """`commands` has the code of each command, and `bus` every byte in both directions.

    `relay(code, send)` returns the answer to a command. `send()` gets it from the simulator.
    """

    def __init__(self):
        # A socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="tpm"))
        (self.folder / "state").mkdir()
        self.name = f"swtpm:path={self.folder}/relay"
        self.commands, self.bus = [], b""
        self.heal()
        self.start()
        (self.folder / "relay.ctrl").symlink_to("tpm.ctrl")
        self.listener = socket.create_server(str(self.folder / "relay"), family=socket.AF_UNIX)
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def heal(self):
        self.relay = lambda code, send: send()

    def start(self):
        (self.folder / "tpm").unlink(missing_ok=True)
        self.process = subprocess.Popen(
            [
                *["swtpm", "socket", "--tpm2", "--flags", "not-need-init,startup-clear"],
                *["--tpmstate", f"dir={self.folder}/state"],
                *["--server", f"type=unixio,path={self.folder}/tpm"],
                *["--ctrl", f"type=unixio,path={self.folder}/tpm.ctrl"],
            ],
            stderr=subprocess.DEVNULL,
        )
        get_random = bytes.fromhex("80010000000c0000017b0001")
        wait_until(lambda: self.send(get_random))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def send(self, command):
        try:
            with socket.socket(socket.AF_UNIX) as inner:
                inner.connect(str(self.folder / "tpm"))
                inner.sendall(command)
                return receive(inner)
        except OSError:
            return b""

    def serve(self):
        while True:
            try:
                outer = self.listener.accept()[0]
            except OSError:
                return
            with outer:
                try:
                    if not (command := receive(outer)):
                        continue
                    self.commands.append(code := int.from_bytes(command[6:10], "big"))
                    answer = self.relay(code, lambda command=command: self.send(command))
                    self.bus += command + answer
                    outer.sendall(answer)
                except OSError:
                    pass

    def tool(self, name, *arguments):
        """Runs one of tpm2-tools, past the relay."""
        command = [f"tpm2_{name}", "-T", f"swtpm:path={self.folder}/tpm", *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, timeout=60).stdout

    def indices(self):
        return [int(word, 16) for word in self.tool("getcap", "handles-nv-index").split()[1::2]]

    def secrets(self, store):
        """The secrets in a store's two indices, by their generation."""
        first, password = indices_of(store)
        held = [
            self.tool("nvread", index, "-s", 40, "-P", f"hex:{password.hex()}")
            for index in (first, first + 1)
        ]
        return {int.from_bytes(both[:8], "big"): both[8:] for both in held}

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()
        self.kill()
        shutil.rmtree(self.folder)


@pytest.fixture
def tpm(monkeypatch):
    if os.environ.get("FSIG_WITHOUT_TPM") or not all(map(shutil.which, ["swtpm", "tpm2_clear"])):
        pytest.skip("there is no swtpm or tpm2-tools, or this build has no tpm2-tss")
    simulator = Tpm()
    monkeypatch.setenv("FSIG_TPM", simulator.name)
    yield simulator
    simulator.close()
