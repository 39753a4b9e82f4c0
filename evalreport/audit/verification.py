"""`verify`: checks the ledger, the plan, a results file and the inputs. It shows no score that a run did not record."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from evalreport import __version__
from evalreport.audit.declarations import listed, require_declared
from evalreport.audit.differences import Tolerance, differences
from evalreport.audit.ledger import FOLDER, Entry, Json, Ledger, read_ledger
from evalreport.audit.standing import Standing, audit_keys
from evalreport.audit.timestamp import check_token
from evalreport.errors import AuditError, ConfigError, Problem
from evalreport.output import RESULTS, attached_results, default_folder
from evalreport.plan.canonical import canonical_plan, changes, deciding, digest, reworded
from evalreport.plan.model import Plan

if TYPE_CHECKING:
    from evalreport.cases.model import Cases

Load = Callable[[Plan, list[str]], Sequence["Cases"]]

_FROM_LEDGER = ("registration", "audit", "plan")
_MOST_LISTED = 200
# Results that match their recorded hash were not edited, so what differs there is the machine or the release.
_UNEDITED = Tolerance(relative=1e-6, absolute=1e-12, sentences=True)
_EDITED = Tolerance(relative=1e-9)


@dataclass(frozen=True)
class Claim:
    """A results file, and the run that it says it comes from."""

    path: Path
    results: Json

    @classmethod
    def read(cls, path: Path) -> "Claim":
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ConfigError(Problem(f"the results cannot be read: {error.strerror}", str(path))) from None
        try:
            is_pdf = content.startswith(b"%PDF")
            results = json.loads((attached_results(content) or b"") if is_pdf else content)
            digest(results)  # refuses NaN
            if isinstance(results["audit"]["entry"], str | None):
                return cls(path, results)
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        remedy = "Give the results.json or the report.pdf, as the run wrote it."
        raise AuditError(Problem("this file holds no whole results of evalreport", str(path), remedy))

    @property
    def entry(self) -> str | None:
        entry: str | None = self.results["audit"]["entry"]
        return entry

    @property
    def comparison(self) -> Json:
        return {key: value for key, value in self.results.items() if key not in _FROM_LEDGER}


class Verification:
    """Each step gives lines that say what it found, and raises AuditError at a mismatch."""

    def __init__(self, config: Path, plan: Plan) -> None:
        self.config, self.plan, self.form = config, plan, canonical_plan(plan)
        self.digest = digest(self.form)
        self.ledger = read_ledger(config)
        self.own = self.ledger.of(config.name)

    def check_plan(self, expected: str | None) -> Iterator[str]:
        if not self.own:
            remedy = f"The folder {FOLDER} must lie beside the config, and the config must keep its name."
            raise AuditError(Problem("the ledger has no entry for this config", str(self.config), remedy))
        count = len(self.ledger.entries)
        yield f"Ledger: intact, with {count:,} {'entry' if count == 1 else 'entries'}."
        problems = list(self._unexpected(expected.strip().lower())) if expected is not None else []
        try:
            require_declared(self.ledger, self.config, self.plan)
        except AuditError as error:
            problems += error.problems
        if not problems and all(entry["digest"] != self.digest for entry in self.own):
            message = f"no run recorded this plan. Since the last:{listed(changes(self.own[-1]['plan'], self.form))}"
            problems.append(Problem(message, str(self.config)))
        if problems:
            raise AuditError(*problems)
        yield f"Plan: on record{'' if expected is None else ' and as expected'}, with digest {self.digest}."

    def _unexpected(self, expected: str) -> Iterator[Problem]:
        if expected != self.digest:
            message = f"the plan's digest is {self.digest}, not {expected}"
            if earlier := next((entry for entry in self.own if entry["digest"] == expected), None):
                message += f". That was the plan of {earlier['time']}, and since then:"
                message += listed(changes(earlier["plan"], self.form))
            yield Problem(message, "--expect", "" if len(expected) == len(self.digest) else "Give all 64 digits.")

    def check_timestamps(self, certificates: Path | None) -> Iterator[str]:
        stamped = [entry for entry in self.ledger.declarations(self.config.name) if entry["timestamp"]]
        if certificates and not stamped:
            raise AuditError(Problem("the plan was recorded without a timestamp token", "--tsa-cert"))
        for entry in stamped:
            which = "this plan" if entry["digest"] == self.digest else "an earlier version of the plan, not this one,"
            if certificates:
                check_token(entry, certificates)
                yield f"Timestamp: valid. It shows that {which} existed by {entry['timestamp']['time']}."
            else:
                yield f"Timestamp: the token of {entry['timestamp']['time']} was not checked. Add --tsa-cert FILE."

    def run_of(self, claim: Claim) -> Entry:
        run, where = self.ledger.by_hash.get(claim.entry), str(claim.path)
        if claim.entry is None:
            raise AuditError(Problem("these results were made without a ledger, so no run recorded them", where))
        if run is None or run["kind"] != "run":
            remedy = "The entry was removed or never committed, or the results come from another copy."
            raise AuditError(Problem(f"their run, {claim.entry[:12]}, is missing from the ledger", where, remedy))
        if run["config"] != self.config.name:
            raise AuditError(Problem(f"these are the results of {run['config']}, not of {self.config.name}", where))
        if run["digest"] != self.digest:
            message = f"these results come from another plan. Since then:{listed(changes(run['plan'], self.form))}"
            raise AuditError(Problem(message, where, "Verify them in the version of the project that made them."))
        return run

    def check_without_data(self, claim: Claim | None) -> Iterator[str]:
        run = self.run_of(claim) if claim else None
        if claim and run:
            found = list(self._against_ledger(claim, run))
            if digest(claim.comparison) != run["results_sha256"]:
                verdict = claim.results.get("decision")
                found += differences(verdict, run["verdict"], "the ledger has", Tolerance(), "decision")
                found.append("the results do not match the hash that their run recorded")
            _refuse(found, str(claim.path))
            yield f"Results: {claim.path} is what the run of {run['time']} recorded.{_attachment_only(claim)}"
        yield from self._status(run)
        yield "The data was not opened, and nothing was recomputed."

    def recompute(self, claim: Claim | None, load: Load) -> Iterator[str]:
        from evalreport.audit.earlier import earlier_verdicts
        from evalreport.comparison import compare

        run, plan, cases = self._matching_run([self.run_of(claim)] if claim else self._candidates(), load)
        yield f"Inputs: the values that the run of {run['time']} scored."
        if claim is None and (usual := default_folder(self.config) / RESULTS).is_file():
            # It may well come from another run or another branch, so it is checked only if it names this run.
            found_there = Claim.read(usual)
            claim = found_there if found_there.entry == run["sha256"] else None
            if found_there.entry not in self.ledger.by_hash:
                yield f"Note: {usual} comes from a run that is not in this ledger, and was not checked."
        made_by = run["versions"]["evalreport"]
        upgraded = made_by != __version__
        if upgraded:
            yield f"Version: the run was made by evalreport {made_by}, and this is {__version__}."
        unedited = replace(_UNEDITED, added_keys=upgraded, dropped_keys=upgraded, remarks=upgraded)

        comparison, source = compare(plan, cases).model_dump(mode="json"), "recomputing gives"
        earlier = earlier_verdicts(Standing.of(self.ledger.up_to(run), run), plan, cases)
        found = list(differences(run["earlier_verdicts"], earlier, source, unedited, "registration.earlier_verdicts"))
        if claim:
            tolerance = unedited if digest(claim.comparison) == run["results_sha256"] else _EDITED
            found += [*differences(claim.comparison, comparison, source, tolerance), *self._against_ledger(claim, run)]
            _refuse(found, str(claim.path))
            yield f"Results: recomputed, and {claim.path} agrees to within rounding.{_attachment_only(claim)}"
        else:
            found += differences(run["verdict"], comparison["decision"], source, unedited, "decision")
            _refuse(found, f"the run of {run['time']}")
            yield "Results: recomputed, and the recorded verdict agrees. To check a report, add --results FILE."
        yield from self._status(run)

    def _candidates(self) -> list[Entry]:
        """The runs of this plan that opened the same datasets as its latest look, newest first."""
        runs = [entry for entry in reversed(self.own) if entry["kind"] == "run" and entry["digest"] == self.digest]
        if not runs:
            remedy = "Add --plan-only to check the plan alone. Scores come only from `evalreport run`."
            raise AuditError(Problem("no run of this plan is on record", str(self.config), remedy))
        opened = next((run for run in runs if run["inputs"].keys() >= set(deciding(self.form))), runs[0])["inputs"]
        return [run for run in runs if run["inputs"].keys() == opened.keys()]

    def _matching_run(self, runs: list[Entry], load: Load) -> tuple[Entry, Plan, Sequence["Cases"]]:
        from evalreport.audit.fingerprints import fingerprints

        plan = reworded(self.plan, runs[0]["wording"])
        cases = load(plan, [name for name in plan.datasets if name in runs[0]["inputs"]])
        inputs = fingerprints(plan, cases)
        run = next((run for run in runs if not any(_changed_inputs(inputs, run))), None)
        if run is None:
            raise AuditError(*_changed_inputs(inputs, runs[0]), Problem("nothing was recomputed"))
        return (run, plan, cases) if run["wording"] == runs[0]["wording"] else self._matching_run([run], load)

    def _against_ledger(self, claim: Claim, run: Entry) -> Iterator[str]:
        tolerance = Tolerance(added_keys=run["versions"]["evalreport"] != __version__)
        for key, expected in audit_keys(self.ledger, run).items():
            yield from differences(claim.results.get(key), expected, "the ledger has", tolerance, key)

    def _status(self, run: Entry | None) -> Iterator[str]:
        now = Standing(self.ledger, self.config.name, self.form)
        if run is None:
            yield f"Status: {_status(now)}."
            return
        then = Standing.of(self.ledger.up_to(run), run)
        merged = Standing.of(Ledger(e for e in self.ledger.entries if not self.ledger.precedes(run, e)), run)
        if then.status == "registered" and merged.status != "registered":
            message = f"the run says `registered`, but with a branch merged since, the status is {_status(merged)}"
            raise AuditError(Problem(message, str(self.config), "Run it again for a report that says so."))
        yield f"Status: {_status(then)}."
        if later := len(now.looks.runs) - len(then.looks.runs):
            yield f"Other looks recorded since that run: {later:,}."
        if (now.status, now.causes) != (then.status, then.causes):
            yield f"With what has been recorded since, the status is now {_status(now)}."


def _status(standing: Standing) -> str:
    causes = ", ".join(cause.replace("_", " ") for cause in standing.causes)
    return f"{standing.status} ({causes})" if causes else standing.status


def _changed_inputs(inputs: Json, run: Entry) -> Iterator[Problem]:
    for name, now in inputs.items():
        then = run["inputs"][name]
        if now["outcomes"] != then["outcomes"] or now["excluded"] != then["excluded"]:
            reordered = now["outcomes"]["signature"] == then["outcomes"]["signature"]
            changed = ["ids, the order or the number of cases" if reordered else "cases or outcomes"]
        else:
            changed = [column for column, mark in then["columns"].items() if now["columns"].get(column) != mark]
            changed += [
                f"predictions of {model!r}"
                for model, marks in then["predictions"].items()
                if now["predictions"][model] != marks
            ]
        for part in changed:
            yield Problem(f"the {part} differ from what the run of {run['time']} scored", f"dataset {name!r}")


def _attachment_only(claim: Claim) -> str:
    is_pdf = claim.path.suffix.lower() == ".pdf"
    return " That is its attached results.json; the printed pages are not compared." if is_pdf else ""


def _refuse(found: Iterable[str], where: str) -> None:
    problems = [Problem(message, where) for message in found]
    if len(problems) > _MOST_LISTED:
        problems[_MOST_LISTED:] = [Problem(f"and {len(problems) - _MOST_LISTED:,} more values differ", where)]
    if problems:
        raise AuditError(*problems)
