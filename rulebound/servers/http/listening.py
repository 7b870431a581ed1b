"""A server takes its port before it starts, so that it can say its address, or why it has none."""

import socket
from typing import Any

from rulebound.errors import RuleboundError


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    is_six = ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if is_six else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise RuleboundError(
            f"Port {port} of {host} cannot be used: {getattr(error, 'strerror', error)}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"http://{f'[{host}]' if is_six else host}:{listener.getsockname()[1]}/"


def run_server(app: Any, listener: socket.socket) -> None:
    import uvicorn

    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none")).run([listener])
