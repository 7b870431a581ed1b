"""`rulebound open` starts the workspace, in which a person checks, corrects and signs off a review."""

import getpass
import os
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace

from rulebound.cli import options
from rulebound.cli.reading import graph_of, support_of
from rulebound.readers.files import shown
from rulebound.readers.names.maps import load_map
from rulebound.review.log import Author
from rulebound.servers.http.listening import listen, run_server
from rulebound.servers.pages.app import create_app
from rulebound.wording import printable
from rulebound.workspace import opening
from rulebound.workspace.space import Workspace


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="a review, or anything that audit reads. With none, the page asks",
    )
    add("--review", metavar="FILE", help=f"keep the work here (default: FILE.review, or {opening.UNTITLED})")
    options.add_source(parser, "add this trial report, or a folder of them")
    add("--name", help="who makes the changes, for the log (default: your login name)")
    add("--port", type=int, default=0, metavar="N", help="default: any free one")
    add("--no-browser", action="store_true", help="only print the address")
    options.add_rules(parser)
    options.add_map(parser)
    options.add_profile(parser)
    options.add_ontology(parser)
    options.add_support(parser)


def run(args: Namespace) -> int:
    path, inputs = opening.review_and_inputs(args.files, args.review)
    author, map_ = Author(args.name or _login_name()), load_map(args.map)
    listener, url = listen("127.0.0.1", args.port)
    with listener, opening.opened(path) as file:
        space = Workspace(file, shown(os.path.basename(path)), args.profile, graph_of(args), support_of(args))
        rules = opening.take_in(space, author, inputs, args.rules, map_)
        if args.source:
            opening.take_in_reports(space, author, args.source)
        said = [
            f"The workspace is at {url} (stop with Ctrl-C)",
            f"Each change is saved at once in {shown(path)}.",
        ]
        print(*map(printable, (*said, *space.warnings)), sep="\n", file=sys.stderr, flush=True)
        if not args.no_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        run_server(create_app(space, author.who, rules), listener)
    return 0


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unnamed"
