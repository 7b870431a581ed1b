"""`rulebound serve` verifies over HTTP."""

import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from rulebound.cli import options
from rulebound.cli.reading import graph_of, support_of
from rulebound.errors import RuleboundError
from rulebound.extras import require
from rulebound.servers.http.guard import MAX_BODY, is_loopback
from rulebound.servers.http.listening import listen, run_server
from rulebound.servers.service import Service


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=8000, metavar="N", help="0 takes any free one (default: 8000)")
    add(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="any but loopback needs a token in RULEBOUND_TOKEN (default: 127.0.0.1)",
    )
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that clients reach this server by",
    )
    add("--max-body", type=options.count, default=MAX_BODY, metavar="BYTES", help="default: %(default)s")
    options.add_served(parser)


def run(args: Namespace) -> int:
    token = os.environ.get("RULEBOUND_TOKEN", "").strip()
    if not token and not is_loopback(args.host):
        raise RuleboundError(
            f"{args.host or 'That'} is not a loopback address, so the server needs a token. Set RULEBOUND_TOKEN."
        )
    require("serve", "The HTTP server", "fastapi")
    from rulebound.servers.http.app import create_app
    from rulebound.servers.http.workers import Workers

    service, (listener, url) = service_of(args), listen(args.host, args.port)
    with Workers(partial(service_of, args)) as workers:
        app = create_app(service, [args.host, *args.allow_host], token, args.max_body, workers)
        print(f"Serving on {url} (stop with Ctrl-C)", file=sys.stderr, flush=True)
        run_server(app, listener)
    return 0


def service_of(args: Namespace) -> Service:
    return Service(args.rules, args.profile, graph_of(args), args.map, support_of(args))
