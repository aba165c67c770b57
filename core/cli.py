"""The `designwise` command. Numeric libraries load only once a command needs them."""

import argparse
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core import studies
from core.errors import InputError, Notice
from core.study import Progress, Study, Task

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


def _reading(arguments: argparse.Namespace, extra: str = "") -> "Reading":
    """How to read DATA, or one of the extra tables."""
    from core.tables import Reading

    given = _given(arguments, f"reading_{extra}_" if extra else "")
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


def _add_study(parser: argparse.ArgumentParser, study: Study) -> None:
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
            group.add_argument(f"--{extra.name}-{flag}", dest=name, **(reads | {"help": argparse.SUPPRESS}))
    for option in study.options:
        how: dict[str, Any] = {"type": type(option.default), "choices": option.choices or None}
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
    for flag, how in (_READING_FLAGS | {"out": {}, "cluster": {}}).items():
        parser.add_argument(f"--{flag}", **how)
    with suppress(argparse.ArgumentError):
        words = parser.parse_known_args(words)[1] or words
    return next((word for word in words if word in studies.KEYS), None)


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("designwise", description="Without a command, opens the dashboard.")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: this machine only")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=_dashboard)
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
    fit.add_argument("--validate", action="store_true", help="also score the fit on held-out rows")
    fit.add_argument(
        "--compare", action="store_true", help="also compare it with the paper's method and baselines"
    )
    fit.set_defaults(run=_fit)
    if key := _study_named(arguments):
        _add_study(fit, studies.study(key))

    predict = commands.add_parser("predict", help="add a model's answers to a table")
    predict.add_argument("model", metavar="MODEL.dwm")
    _add_reading(predict, _LAYOUT_FLAGS)
    predict.add_argument(
        "--out", metavar="FILE", help="a .csv or .xlsx file; default: CSV on standard output"
    )
    predict.set_defaults(run=_predict)

    report = commands.add_parser("report", help="write a model's report as one HTML file")
    report.add_argument("model", metavar="MODEL.dwm")
    report.add_argument("--out", required=True, metavar="FILE.html")
    report.set_defaults(run=_report)
    for command in (parser, fit, predict, report):
        text = "validate, compare and score batches on this Dask scheduler"
        command.add_argument("--cluster", metavar="ADDRESS", default=argparse.SUPPRESS, help=text)
    return parser


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _tell(notices: Iterable[Notice]) -> None:
    for notice in dict.fromkeys(notices):
        _say(f"{'Warning' if notice.severity == 'warning' else 'Note'}: {notice.text}")


def _progress() -> Progress:
    said: set[str] = set()

    def report(share: float, step: str) -> None:
        if step not in said:
            said.add(step)
            _say(f"{share:4.0%} {step}")

    return report


def _given(arguments: argparse.Namespace, prefix: str) -> dict[str, Any]:
    values = vars(arguments).items()
    return {
        name.removeprefix(prefix): value
        for name, value in values
        if name.startswith(prefix) and value is not None
    }


def _check_output(out: str | None, *inputs: str) -> None:
    from core.store import check_writable

    if out is not None:
        check_writable(out)
        if any(Path(out).resolve() == Path(source).resolve() for source in inputs):
            raise InputError(f"'{out}' is one of the input files. Choose another name for the result.")


def _dashboard(arguments: argparse.Namespace) -> None:
    from core.launcher import launch

    launch(arguments.host, arguments.port, open_browser=not arguments.no_browser)


def _task(study: Study, arguments: argparse.Namespace) -> tuple[Task, list[Notice]]:
    from core.tables import Schema, checked, confirmed_kinds, find_columns, load_table, review_table

    loaded = load_table(arguments.data, _reading(arguments))
    table = loaded.table.drop(columns=find_columns(arguments.ignore, loaded.table.columns))
    given = _given(arguments, "role_") | ({study.roles[0].name: arguments.target} if arguments.target else {})
    schema = Schema.infer(table)
    roles = study.suggest_roles(
        table, schema, {role: find_columns(names, table.columns) for role, names in given.items()}
    )
    notices, extras = [*loaded.layout.notices, *review_table(table, schema)], {}
    for name, path in _given(arguments, "extra_").items():
        try:
            extra = load_table(path, _reading(arguments, name))
            extras[name] = checked(extra)
        except InputError as error:
            raise InputError(f"In the {name}: {error}") from error
        notices += [replace(notice, text=f"In the {name}: {notice.text}") for notice in extra.layout.notices]
    kinds = confirmed_kinds(table, schema, roles["inputs"] if "inputs" in given else [])
    task = Task(table, roles, _given(arguments, "option_"), extras, kinds)
    return task, [*notices, Notice("roles", study.describe_roles(roles), "info")]


def _fit(arguments: argparse.Namespace) -> None:
    study, data = studies.study(arguments.study), Path(arguments.data)
    _check_output(arguments.out, arguments.data, *_given(arguments, "extra_").values())
    if data.suffix.lower() in study.model_suffixes and data.is_file():
        model = study.read_model(data.read_bytes(), data.name)
    else:
        task, notices = _task(study, arguments)
        model = studies.fit(study, task, notices, _progress())
    # Saved first, so that a failed or interrupted check does not cost the fit.
    studies.save_model(model, arguments.out)
    _tell(model.notices_)
    for wanted, check, name in (
        (arguments.validate, study.validate, "validation_"),
        (arguments.compare, study.compare, "comparison_"),
    ):
        if wanted:
            setattr(model, name, result := check(model, _progress()))
            studies.save_model(model, arguments.out)
            _say(result.headline)
            _tell(result.notices)
    _say(f"Saved {arguments.out}")


def _predict(arguments: argparse.Namespace) -> None:
    import shutil
    import tempfile

    import pandas as pd

    from core.store import write_atomically
    from core.tables import stream_cells, to_csv, to_excel

    out = arguments.out
    _check_output(out, arguments.data, arguments.model)
    model = studies.load_model(arguments.model)
    with (
        stream_cells(arguments.data, _reading(arguments), any_size=True) as (layout, pieces),
        # Standard output waits in a file too, so that a bad row late in the table leaves no partial result.
        write_atomically(out) if out else tempfile.TemporaryFile() as file,
    ):
        scored = (studies.score(model, piece) for piece in pieces)
        if out and out.lower().endswith(".xlsx"):
            file.write(to_excel(pd.concat(scored)))
        else:
            file.writelines(to_csv(piece, header=number == 0) for number, piece in enumerate(scored))
        if not out:
            file.seek(0)
            shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.flush()
    _tell(layout.notices)


def _report(arguments: argparse.Namespace) -> None:
    from core.report import report

    _check_output(arguments.out, arguments.model)
    model = studies.load_model(arguments.model)
    if model.validation_ is None:
        try:
            model.validation_ = studies.study_of(model).validate(model, _progress())
        except InputError as error:
            model.notices_ += (Notice("not_validated", f"The model could not be validated. {error}"),)
    studies.write_file(arguments.out, report(model, Path(arguments.model).stem))
    _say(f"Wrote {arguments.out}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gives one message and status 2."""
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parser(words).parse_args(words)
    try:
        from core.validation import cluster

        with cluster(getattr(arguments, "cluster", None)):
            arguments.run(arguments)
    except InputError as error:
        _say(f"designwise: {error}")
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would otherwise complain as it closes the stream.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _say(f"designwise: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
