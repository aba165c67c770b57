"""The commands and their flags."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from core import studies
from core.study import Study

if TYPE_CHECKING:
    from core.tables import Reading

_LAYOUT_FLAGS: dict[str, dict[str, Any]] = {
    "sheet": {"help": "the sheet of a workbook"},
    "encoding": {"help": "such as utf-8 or cp1252"},
    "separator": {"help": "a character, 'tab' or 'space'"},
    "header-row": {"type": int, "metavar": "N", "help": "counted from 1; 0 for no header"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark, '.' or ','"},
}
_COLUMN_FLAGS: dict[str, dict[str, Any]] = {
    "kind": {"nargs": 2, "metavar": ("COLUMN", "KIND"), "help": "number, ordered, named, date or id"},
    "order": {"nargs": "+", "metavar": ("COLUMN", "LEVEL"), "help": "a column's levels, lowest first"},
    "text": {"nargs": "+", "metavar": "COLUMN", "help": "names to keep as written, so that H7 is not h7"},
    "missing": {
        "nargs": "+",
        "metavar": ("COLUMN", "CODE"),
        "help": "what stands for an empty cell in a column; with no code, -999 is a number there",
    },
}
_READING_FLAGS = _LAYOUT_FLAGS | {flag: how | {"action": "append"} for flag, how in _COLUMN_FLAGS.items()}


def _add_reading(parser: argparse.ArgumentParser, flags: dict[str, dict[str, Any]]) -> None:
    parser.add_argument("data", metavar="DATA", help="a CSV, TSV, Excel or Parquet file")
    group = parser.add_argument_group("reading DATA (worked out from the file unless given)")
    for flag, how in flags.items():
        group.add_argument(f"--{flag}", **how)


def reading_of(arguments: argparse.Namespace, extra: str = "") -> "Reading":
    """How to read DATA, or one of the extra tables."""
    from core.tables import Reading

    given = given_as(arguments, f"reading_{extra}_" if extra else "")
    separator = given.get("separator")
    return Reading(
        given.get("sheet"),
        given.get("encoding"),
        {"tab": "\t", r"\t": "\t", "space": " "}.get(separator or "", separator),
        given.get("header_row"),
        given.get("decimal"),
        kinds=dict(given.get("kind", [])),
        orders={name: levels for name, *levels in given.get("order", [])},
        text=[name for names in given.get("text", []) for name in names],
        missing={name: codes for name, *codes in given.get("missing", [])},
    )


class _Clauses(argparse.Action):
    """Joins the values of a flag that is given several times."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, flag: str | None = None
    ) -> None:
        setattr(namespace, self.dest, "; ".join(filter(None, (getattr(namespace, self.dest), values))))


def _add_study(parser: argparse.ArgumentParser, study: Study[Any, Any]) -> None:
    group = parser.add_argument_group(f"{study.title} (columns without a flag get a suggested role)")
    for role in study.roles:
        if role.name != "target":
            flag, text = "--" + role.name.replace("_", "-"), role.help.replace("%", "%%")
            group.add_argument(
                flag, dest=f"role_{role.name}", nargs="+" if role.many else 1, metavar="COLUMN", help=text
            )
    for extra in study.extras:
        text = f"{extra.help} --{extra.name}-sheet, --{extra.name}-kind and so on correct how it is read."
        group.add_argument(
            f"--{extra.name}", dest=f"extra_{extra.name}", metavar="FILE", help=text.replace("%", "%%")
        )
        for flag, reads in _READING_FLAGS.items():
            name = f"reading_{extra.name}_{flag.replace('-', '_')}"
            hidden: dict[str, Any] = {**reads, "help": argparse.SUPPRESS}
            group.add_argument(f"--{extra.name}-{flag}", dest=name, **hidden)
    for option in study.options:
        if option.each:
            repeated: dict[str, Any] = {"action": "append", "nargs": len(option.each), "metavar": option.each}
            group.add_argument(f"--{option.name}", dest=f"option_{option.name}", help=option.help, **repeated)
            continue
        how: dict[str, Any] = {"type": type(option.default), "choices": option.choices or None}
        if option.repeats:
            how["action"] = _Clauses
        group.add_argument(
            "--" + option.name.replace("_", "-"),
            dest=f"option_{option.name}",
            metavar=None if option.choices else option.name.upper(),
            help=f"{option.help} Default: {option.default!r}.".replace("%", "%%"),
            **({"action": argparse.BooleanOptionalAction} if isinstance(option.default, bool) else how),
        )


def _study_named(words: Sequence[str]) -> str | None:
    """The study of a `fit` command, which decides its other flags. A sheet or a column may be named like a study."""
    if "fit" not in words:
        return None
    parser = argparse.ArgumentParser(
        "designwise fit", add_help=False, allow_abbrev=False, exit_on_error=False
    )
    others: dict[str, dict[str, Any]] = {flag: {} for flag in ("out", "cluster", "title", "notes")}
    for flag, how in (_READING_FLAGS | others).items():
        parser.add_argument(f"--{flag}", **how)
    with suppress(argparse.ArgumentError):
        words = parser.parse_known_args(words)[1] or words
    return next((word for word in words if word in studies.KEYS), None)


def parser_for(arguments: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the flags of the study that the arguments name."""
    parser = argparse.ArgumentParser("designwise", description="Without a command, opens the dashboard.")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: this machine only")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(command="dashboard")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    fit = commands.add_parser(
        "fit",
        help="fit a model to a table",
        epilog="'designwise fit STUDY --help' lists a study's own flags.",
    )
    fit.add_argument("study", choices=studies.KEYS, metavar="STUDY", help=", ".join(studies.KEYS))
    _add_reading(fit, _READING_FLAGS)
    fit.add_argument("--out", required=True, metavar="MODEL.dwm", help="the model file to write")
    fit.add_argument("--target", action="extend", nargs="+", metavar="COLUMN", help="the column to predict")
    fit.add_argument(
        "--ignore", action="extend", nargs="+", default=[], metavar="COLUMN", help="columns to leave out"
    )
    fit.set_defaults(command="fit")
    if key := _study_named(arguments):
        _add_study(fit, studies.study(key))

    update = commands.add_parser(
        "update",
        help="fit a model again on its own rows and new ones",
        description="The roles, options and brief stay. The file keeps the old version in its history.",
    )
    update.add_argument("model", metavar="MODEL.dwm")
    _add_reading(update, _LAYOUT_FLAGS)
    update.add_argument(
        "--out", required=True, metavar="NEW.dwm", help="the model file to write; may be MODEL.dwm"
    )
    update.set_defaults(command="update")
    for command in (fit, update):
        command.add_argument("--title", help="heads the model's report")
        command.add_argument("--notes", help="any text to keep with the model")
        command.add_argument("--validate", action="store_true", help="also score the fit on held-out rows")
        command.add_argument(
            "--compare", action="store_true", help="also compare it with the paper's method and baselines"
        )

    predict = commands.add_parser("predict", help="add a model's answers to a table")
    predict.add_argument("model", metavar="MODEL.dwm")
    _add_reading(predict, _LAYOUT_FLAGS)
    predict.add_argument(
        "--out", metavar="FILE", help="a .csv or .xlsx file; default: CSV on standard output"
    )
    predict.set_defaults(command="predict")

    best = commands.add_parser("best", help="the best design within limits, or the form with most profit")
    best.add_argument(
        "--bolder", action="store_true", help="the best that is predicted, but not sure, to meet them"
    )
    best.add_argument("--price", metavar="P", help="with choices: the most share at this price")
    best.add_argument("--forms", type=int, metavar="N", help="with choices: a line of 1 to 3 forms")
    suggest = commands.add_parser("suggest", help="the trials to run next for a performance model's goal")
    suggest.add_argument("--runs", type=int, default=1, metavar="N", help="how many; default: 1")
    suggest.add_argument("--candidates", metavar="FILE", help="choose among this table's rows")
    suggest.add_argument("--pending", metavar="FILE", help="trials that are still under way")
    for name, command in (("best", best), ("suggest", suggest)):
        command.add_argument("model", metavar="MODEL.dwm")
        for flag, what in (("define", "formulas, such as a new price"), ("limits", "further limits")):
            command.add_argument(
                f"--{flag}", action=_Clauses, default="", help=f"{what}, for this answer only"
            )
        command.add_argument("--goal", action=_Clauses, default="", help="in place of the model's own")
        command.add_argument("--seed", type=int, default=0, metavar="N", help="of the search; default: 0")
        command.add_argument(
            "--out", metavar="FILE", help="a .csv or .xlsx file; default: CSV on standard output"
        )
        command.set_defaults(command=name)

    report = commands.add_parser("report", help="write a model's report as one HTML file")
    report.add_argument("model", metavar="MODEL.dwm")
    report.add_argument("--out", required=True, metavar="FILE.html")
    report.set_defaults(command="report")
    for command in (parser, fit, update, predict, report):
        text = "validate, compare and score batches on this Dask scheduler"
        command.add_argument("--cluster", metavar="ADDRESS", default=argparse.SUPPRESS, help=text)
    return parser


def given_as(arguments: argparse.Namespace, prefix: str) -> dict[str, Any]:
    """The flags that were given and whose names have a prefix, under the rest of their names."""
    values = vars(arguments).items()
    return {
        name.removeprefix(prefix): value
        for name, value in values
        if name.startswith(prefix) and value is not None
    }
