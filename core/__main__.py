"""`python -m core` is the `designwise` command."""

from core.cli import run

raise SystemExit(run())
