"""The `designwise` command. Numeric libraries load only once its arguments have been read."""

import gc
import os
import sys
from collections.abc import Sequence

from core import cluster
from core.cli._arguments import parser_for
from core.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gives one message and status 2."""
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = parser_for(words).parse_args(words)
    try:
        from core.cli._commands import COMMANDS

        with cluster.using(getattr(arguments, "cluster", None)):
            COMMANDS[arguments.command](arguments)
    except InputError as error:
        print(f"designwise: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would otherwise complain as it closes the stream.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"designwise: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def run() -> int:
    """`main` in a process of its own. Python's collector would spend a fifth of a short command on loaded modules."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status
