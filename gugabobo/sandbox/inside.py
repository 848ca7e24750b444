"""The first process of every container. Its source is the container's command, so it may use the
standard library alone.

It runs one program, and speaks JSON lines with the host over the attached streams: that program's
output, and the HTTP requests that reach a loopback port. When the host goes away it exits, and the
container ends with it.
"""

import base64
import codecs
import itertools
import json
import os
import queue
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

NOT_FOUND = 127
CHUNK = 256 << 10
_sending = threading.Lock()
_numbers = itertools.count(1)
_replies: dict[int, "queue.SimpleQueue[dict[str, Any]]"] = {}


def send(kind: str, **fields: object) -> None:
    with _sending:
        print(json.dumps({"kind": kind, **fields}), flush=True)


def listen() -> None:
    for line in sys.stdin.buffer:
        reply = json.loads(line)
        if waiting := _replies.get(reply["id"]):
            waiting.put(reply)
    os._exit(1)


@contextmanager
def asking(**fields: object) -> Iterator["queue.SimpleQueue[dict[str, Any]]"]:
    replies = _replies[number := next(_numbers)] = queue.SimpleQueue()
    send("request", id=number, **fields)
    try:
        yield replies
    finally:
        del _replies[number]


class Server(ThreadingHTTPServer):
    request_queue_size = 256  # installers open dozens of connections at once


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


class Forwarder(Handler):
    """This end of `relay/relay.py`."""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        with asking(path=self.path, headers=headers, data=body) as replies, suppress(OSError):
            head = replies.get()
            self.send_response(head["status"])
            for name, value in head["headers"].items():
                self.send_header(name, value)
            self.end_headers()
            while "data" in (reply := replies.get()):
                self.wfile.write(reply["data"].encode())


class Tunnel(Handler):
    """This end of `relay/proxy.py`: an HTTP proxy, whose connections the host makes or refuses."""

    def do_CONNECT(self) -> None:
        if self.opened(f"https://{self.path}"):
            self.send_response_only(200)
            self.end_headers()
            self.carry(b"")

    def do_GET(self) -> None:
        if self.opened(self.path):
            target = urlsplit(self.path)._replace(scheme="", netloc="").geturl() or "/"
            lines = [f"{self.command} {target} {self.request_version}", "Connection: close"]
            for name, value in self.headers.items():
                if not name.lower().startswith(("connection", "proxy-")):
                    lines.append(f"{name}: {value}")
            self.carry("\r\n".join([*lines, "", ""]).encode("latin-1"))

    do_HEAD = do_POST = do_GET

    def host(self, verb: str, **fields: object) -> bytes:
        with asking(path=verb, connection=self.number, **fields) as replies:
            if "error" in (reply := replies.get()):
                raise OSError(reply["error"])
        return base64.b64decode(reply["data"])

    def opened(self, url: str) -> bool:
        self.number, parts = next(_numbers), urlsplit(url)
        try:
            port = parts.port or (443 if parts.scheme == "https" else 80)
            self.host("open", data=parts.hostname or "", port=port)
        except (OSError, ValueError) as error:
            self.send_error(502, explain=str(error))
            return False
        return True

    def carry(self, head: bytes) -> None:
        upward = beside(self.upload, head)
        with suppress(OSError):
            while chunk := self.host("read"):
                self.wfile.write(chunk)
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
        upward.join()

    def upload(self, chunk: bytes) -> None:
        with suppress(OSError):
            while chunk := chunk or self.rfile.read1(CHUNK):
                self.host("write", data=base64.b64encode(chunk).decode())
                chunk = b""
        self.host("close")


class Mirror(Tunnel):
    """Stands at the address that a mirror has on the host's loopback, and tunnels to it."""

    def __init__(self, name: str, port: int, *arguments: Any) -> None:
        self.name, self.port, self.number = name, port, next(_numbers)
        super().__init__(*arguments)

    def handle(self) -> None:
        with suppress(OSError):
            self.host("open", data=self.name, port=self.port)
            self.carry(b"")


def pump(kind: str, descriptor: int) -> None:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    while chunk := os.read(descriptor, 65536):
        send(kind, data=decoder.decode(chunk))


def beside(function: Callable[..., None], *arguments: object) -> threading.Thread:
    (thread := threading.Thread(target=function, args=arguments, daemon=True)).start()
    return thread


def run(order: dict[str, Any]) -> int:
    Path.home().mkdir()
    for name, content in order["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(base64.b64decode(content))
    if order["port"]:
        handler = Tunnel if order["tunnels"] else Forwarder
        beside(Server(("127.0.0.1", order["port"]), handler).serve_forever)
    for name, port in order["mirrors"]:
        with suppress(OSError):  # if the port is taken, the proxy still leads there
            beside(Server((name, port), partial(Mirror, name, port)).serve_forever)
    try:
        child = subprocess.Popen(
            order["argv"],
            env=os.environ | order["env"],
            stdin=os.open(order["stdin"], os.O_RDONLY),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        return NOT_FOUND
    assert child.stdout and child.stderr
    pumps = [beside(pump, kind, getattr(child, kind).fileno()) for kind in ("stdout", "stderr")]
    while (ended := os.wait())[0] != child.pid:
        pass  # the first process inherits every orphan
    if os.getpid() == 1:
        with suppress(ProcessLookupError):
            os.kill(-1, 9)  # a daemon left behind would hold the pipes open
    for thread in pumps:
        thread.join()
    return os.waitstatus_to_exitcode(ended[1])


if __name__ == "__main__":
    first = json.loads(sys.stdin.buffer.readline())
    beside(listen)
    send("exit", code=run(first))
    os._exit(0)
