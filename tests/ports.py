"""Ports for servers that start later, in another process."""

import os
import socket
from contextlib import suppress
from itertools import count

# Below the range from which the system hands out ports, or a fake or a client could get one first.
FIRST, EACH, PROCESSES = 10_000, 200, 100
_turn = count()


def free_port():
    """Each process goes round a range of its own."""
    while True:
        port = FIRST + os.getpid() % PROCESSES * EACH + next(_turn) % EACH
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
