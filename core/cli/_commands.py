"""What each command does."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from core import records, studies
from core.cli._arguments import given_as, reading_of
from core.errors import InputError, Notice
from core.store import check_writable, write_atomically
from core.store.record import Check, Record
from core.study import Progress, Study
from core.tables import Loaded, Schema, find_columns, load_table, read_cells, stream_cells, to_csv, to_excel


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


def _check_output(out: str | None, *inputs: str) -> None:
    if out is not None:
        check_writable(out)
        if any(Path(out).resolve() == Path(source).resolve() for source in inputs):
            raise InputError(f"'{out}' is one of the input files. Choose another name for the result.")


def _dashboard(arguments: argparse.Namespace) -> None:
    from core.launcher import launch

    launch(arguments.host, arguments.port, open_browser=not arguments.no_browser)


def _extras(study: Study[Any, Any], arguments: argparse.Namespace) -> dict[str, Loaded]:
    extras = {}
    for name, path in given_as(arguments, "extra_").items():
        reader = read_cells if name in study.as_written else load_table
        try:
            extras[name] = reader(path, reading_of(arguments, name))
        except InputError as error:
            raise InputError(f"In the {name}: {error}") from error
    return extras


def _prepared(study: Study[Any, Any], arguments: argparse.Namespace) -> records.Prepared:
    loaded = load_table(arguments.data, reading_of(arguments))
    table = loaded.table.drop(columns=find_columns(arguments.ignore, loaded.table.columns))
    given = given_as(arguments, "role_") | (
        {study.roles[0].name: arguments.target} if arguments.target else {}
    )
    schema = Schema.infer(table)
    roles = study.suggest_roles(
        table, schema, {role: find_columns(names, table.columns) for role, names in given.items()}
    )
    options, extras = given_as(arguments, "option_"), _extras(study, arguments)
    chosen = roles["inputs"] if "inputs" in given else []
    return records.prepare(
        Loaded(table, loaded.layout), schema, roles, options, extras, chosen, study.as_written
    )


def _fit(arguments: argparse.Namespace) -> None:
    study, data = studies.study(arguments.study), Path(arguments.data)
    _check_output(arguments.out, arguments.data, *given_as(arguments, "extra_").values())
    if data.suffix.lower() in study.model_suffixes and data.is_file():
        model = study.read_model(data.read_bytes(), data.name)
        extras = {name: loaded.table for name, loaded in _extras(study, arguments).items()}
        record = records.record_of(study.with_extras(model, extras), f"Read from {data.name}")
    else:
        version = records.fit(study, _prepared(study, arguments), data.name, _progress())
        record = records.adopt(Record(study.key), version)
    _finish(record, arguments)


def _update(arguments: argparse.Namespace) -> None:
    _check_output(arguments.out, arguments.data)
    record, loaded = records.load_record(arguments.model), read_cells(arguments.data, reading_of(arguments))
    _tell(loaded.layout.notices)
    version = records.update(
        records.open_record(record), loaded.table, Path(arguments.data).name, _progress()
    )
    record = records.adopt(record, version)
    _say(f"Version {record.version.number}: {version.change}.")
    if version.contest:
        _say(version.contest.text)
    _finish(record, arguments)


def _finish(record: Record, arguments: argparse.Namespace) -> None:
    """Save a record that has a new version, and make the checks that were asked for."""
    record = replace(record, title=arguments.title or record.title, notes=arguments.notes or record.notes)
    # Saved first, so that a failed or interrupted check does not cost the fit.
    records.save_record(record, arguments.out)
    opened: records.Opened[Any, Any] = records.open_record(record)
    _tell([*opened.notices, *opened.brief_notices()])
    checks: dict[Check, bool] = {"validation": arguments.validate, "comparison": arguments.compare}
    for which, wanted in checks.items():
        if wanted:
            record = record.with_checks_of(records.check(opened, which, _progress()))
            records.save_record(record, arguments.out)
            result = getattr(record.version.checks, which)
            _say(result.headline)
            _tell(result.notices)
    _say(f"Saved {arguments.out}")


def _predict(arguments: argparse.Namespace) -> None:
    out = arguments.out
    _check_output(out, arguments.data, arguments.model)
    model: Any = records.open_record(records.load_record(arguments.model)).model
    with (
        stream_cells(arguments.data, reading_of(arguments), any_size=True) as (layout, pieces),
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


def _opened(arguments: argparse.Namespace, *inputs: str | None) -> "records.Opened[Any, Any]":
    """The model of a command that searches."""
    _check_output(arguments.out, arguments.model, *filter(None, inputs))
    opened: records.Opened[Any, Any] = records.open_record(records.load_record(arguments.model))
    if arguments.seed < 0:
        raise InputError(f"The seed must be 0 or more, not {arguments.seed}.")
    _tell(opened.brief_notices())
    return opened


def _asked(arguments: argparse.Namespace, opened: "records.Opened[Any, Any]") -> "records.Opened[Any, Any]":
    """A performance model under its brief, with the formulas, limits and goal of the command."""
    if opened.study.key != "performance":
        raise InputError(
            f"'{arguments.command}' needs a model from 'fit performance'. This one is from 'fit {opened.study.key}'."
        )
    said = opened.model.requirements.defining(arguments.define)
    brief = opened.brief.defining(said, "").limiting(said, arguments.limits)
    brief = replace(brief, goals=said.aims(arguments.goal) or brief.goals)
    _say(f"Goal: {'; '.join(map(str, brief.aimed(opened.model)))}.")
    return records.open_record(replace(opened.record, brief=brief), opened)


def _write(table: pd.DataFrame, out: str | None) -> None:
    if not out:
        sys.stdout.buffer.write(to_csv(table))
        sys.stdout.flush()
        return
    with write_atomically(out) as file:
        file.write(to_excel(table) if out.lower().endswith(".xlsx") else to_csv(table))


def _best(arguments: argparse.Namespace) -> None:
    opened = _opened(arguments)
    if opened.study.key == "kansei":
        _best_line(arguments, opened)
    else:
        _best_designs(arguments, _asked(arguments, opened))


def _best_line(arguments: argparse.Namespace, opened: "records.Opened[Any, Any]") -> None:
    from core import kansei

    if arguments.define or arguments.limits or arguments.goal or arguments.bolder:
        raise InputError(
            "A model from 'fit kansei' takes --price and --forms, but no goal, limits or formulas."
        )
    model, brief = opened.model, opened.brief
    if (choices := kansei.choices_of(model)) is None:
        raise InputError("Share and profit need a choice survey. Fit one, or add it with --choices FILE.")
    market, product = brief.market, brief.design | kansei.answer_to(model, brief).design
    if arguments.forms is not None:
        market = replace(market, forms=arguments.forms)
    if arguments.price is not None:
        market, product = replace(market, goal="share"), product | market.priced(choices, arguments.price)
    question = kansei.market.Question.of(choices, market, product, brief.stated, brief.rules, brief.locked)
    line = kansei.market.best_line(model, question, random_state=arguments.seed)
    _say(f"{line.headline}. {kansei.market.CAVEAT}")
    _tell(line.notices)
    _write(line.table(), arguments.out)


def _best_designs(arguments: argparse.Namespace, opened: "records.Opened[Any, Any]") -> None:
    from core import performance

    if arguments.forms is not None or arguments.price is not None:
        raise InputError("--price and --forms are for a model from 'fit kansei'. Use --limits and --goal.")
    problem = opened.brief.problem(opened.model)
    found = performance.best_designs(problem, arguments.seed)
    if caution := performance.cost_of_caution(problem, found):
        _tell([Notice("caution", caution, "info" if len(found.sure) else "warning")])
    _tell(performance.doubts(opened.model, found))
    designs = found.sure if len(found.sure) and not arguments.bolder else found.bolder
    _write(performance.designs_table(opened.model, designs), arguments.out)


def _suggest(arguments: argparse.Namespace) -> None:
    from core import performance

    opened = _asked(arguments, _opened(arguments, arguments.candidates, arguments.pending))
    model, brief, listed, cells = opened.model, opened.brief, None, None
    if arguments.pending:
        brief = brief.starting(model, performance.read_designs(model, read_cells(arguments.pending).table))
    if arguments.candidates:
        cells = read_cells(arguments.candidates).table
        listed = performance.read_designs(model, cells)
    found = performance.suggest(
        brief.problem(model), arguments.runs, brief.pending(model), listed, arguments.seed
    )
    if len(found.designs) < arguments.runs:
        _tell([Notice("fewer", f"The limits leave only {len(found.designs):,} different trials.")])
    _say(performance.outlook(found))
    sheet = performance.run_sheet(model, found.designs)
    if cells is not None:
        sheet = cells.iloc[found.chosen].assign(**dict.fromkeys(model.regressors_, ""))
    _write(sheet, arguments.out)


def _report(arguments: argparse.Namespace) -> None:
    from core.report import report

    _check_output(arguments.out, arguments.model)
    record = records.load_record(arguments.model)
    unchecked = []
    if record.version.validation is None:
        try:
            record = record.with_checks_of(
                records.check(records.open_record(record), "validation", _progress())
            )
        except InputError as error:
            unchecked = [Notice("not_validated", f"The model could not be validated. {error}")]
    page = report(record, Path(arguments.model).stem, *unchecked)
    with write_atomically(arguments.out) as file:
        file.write(page)
    _say(f"Wrote {arguments.out}")


COMMANDS: dict[str, Callable[[argparse.Namespace], None]] = {
    "dashboard": _dashboard,
    "fit": _fit,
    "update": _update,
    "predict": _predict,
    "best": _best,
    "suggest": _suggest,
    "report": _report,
}
