"""`verify`: checks the ledger, the plan, a results file and the inputs. It shows no score that a run did not record."""

import hashlib
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pydantic import JsonValue

from evalreport import __version__
from evalreport.audit.claim import Claim
from evalreport.audit.declarations import listed, require_declared
from evalreport.audit.differences import EDITED, RECOMPUTED, UNEDITED, Tolerance, differences, refuse
from evalreport.audit.entries import Run
from evalreport.audit.keys import audit_keys, signatures_of
from evalreport.audit.ledger import FOLDER, Ledger, read_ledger
from evalreport.audit.looks import by_first_rules
from evalreport.audit.reloaded import Reloaded, changed_inputs, check_scores, decision_today, other_method, same_inputs
from evalreport.audit.status import PlanHistory
from evalreport.audit.timestamp import check_token
from evalreport.errors import AuditError, ConfigError, DataError, Problem
from evalreport.output import RESULTS, default_folder
from evalreport.plan.canonical import canonical_plan, digest
from evalreport.plan.model import Plan
from evalreport.results.evaluation import METHOD, Comparison

if TYPE_CHECKING:
    from evalreport.cases.model import Cases

Load = Callable[[Plan, list[str]], Sequence["Cases"]]


class Verification:
    """Each step gives lines that say what it found, and raises AuditError at a mismatch."""

    def __init__(self, config: Path, plan: Plan) -> None:
        self.config, self.plan, self.form = config, plan, canonical_plan(plan)
        self.digest = self.form.digest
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
        if not problems and all(entry.digest != self.digest for entry in self.own):
            message = f"no run recorded this plan. Since the last:{listed(self.own[-1].plan.changes_to(self.form))}"
            problems.append(Problem(message, str(self.config)))
        if problems:
            raise AuditError(*problems)
        yield f"Plan: on record{'' if expected is None else ' and as expected'}, with digest {self.digest}."

    def _unexpected(self, expected: str) -> Iterator[Problem]:
        if expected != self.digest:
            message = f"the plan's digest is {self.digest}, not {expected}"
            if earlier := next((entry for entry in self.own if entry.digest == expected), None):
                message += f". That was the plan of {earlier.time}, and since then:"
                message += listed(earlier.plan.changes_to(self.form))
            yield Problem(message, "--expect", "" if len(expected) == len(self.digest) else "Give all 64 digits.")

    def check_timestamps(self, certificates: Path | None) -> Iterator[str]:
        stamped = [(entry, entry.timestamp) for entry in self.ledger.declarations(self.config.name) if entry.timestamp]
        if certificates and not stamped:
            raise AuditError(Problem("the plan was recorded without a timestamp token", "--tsa-cert"))
        for entry, token in stamped:
            which = "this plan" if entry.digest == self.digest else "an earlier version of the plan, not this one,"
            if certificates:
                check_token(token, entry.digest, certificates)
                yield f"Timestamp: valid. It shows that {which} existed by {token.time}."
            else:
                yield f"Timestamp: the token of {token.time} was not checked. Add --tsa-cert FILE."

    def run_of(self, claim: Claim) -> Run:
        run, where = self.ledger.by_hash.get(claim.entry or ""), str(claim.path)
        if claim.entry is None:
            raise AuditError(Problem("these results were made without a ledger, so no run recorded them", where))
        if not isinstance(run, Run):
            remedy = "The entry was removed or never committed, or the results come from another copy."
            raise AuditError(Problem(f"their run, {claim.entry[:12]}, is missing from the ledger", where, remedy))
        if run.config != self.config.name:
            raise AuditError(Problem(f"these are the results of {run.config}, not of {self.config.name}", where))
        if run.digest != self.digest:
            message = f"these results come from another plan. Since then:{listed(run.plan.changes_to(self.form))}"
            raise AuditError(Problem(message, where, "Verify them in the version of the project that made them."))
        return run

    def check_without_data(self, claim: Claim | None) -> Iterator[str]:
        run = self.run_of(claim) if claim else None
        if claim and run:
            yield self.check_hash(claim, run)
        yield from self._status(run)
        yield "The data was not opened, and nothing was recomputed."

    def check_hash(self, claim: Claim, run: Run) -> str:
        found = list(self._against_ledger(claim, run))
        if digest(claim.comparison) != run.results_sha256:
            recorded = run.verdict.model_dump(exclude_unset=True)
            found += differences(claim.results.get("decision"), recorded, "the ledger has", Tolerance(), "decision")
            found.append("the results do not match the hash that their run recorded")
        refuse(found, str(claim.path))
        return f"Results: {claim.path} is what the run of {run.time} recorded.{claim.caveat}"

    def recompute(self, claim: Claim | None, load: Load) -> Iterator[str]:
        from evalreport.comparison import compare

        runs = [self.run_of(claim)] if claim else self._candidates()
        try:
            today = self._matching_run(runs, load)
            comparison = compare(today.plan, today.cases)
        except (ConfigError, DataError) as refusal:
            if runs[0].method == METHOD or not self._has_its_files(runs[0]):
                raise
            yield from self._refused_today(claim, runs[0], refusal.problems[0])
            return
        run = today.run
        yield same_inputs(today)
        claim = claim or (yield from self._usual_claim(run))
        if run.versions["evalreport"] != __version__:
            yield f"Version: the run was made by evalreport {run.versions['evalreport']}, and this is {__version__}."
        if run.method == METHOD:
            yield self._check_in_full(claim, today, comparison)
        else:
            if claim:
                yield self.check_hash(claim, run)
            yield check_scores(claim, today, comparison)
            yield other_method(run, decision_today(run, comparison))
        yield from self._status(run)

    def _usual_claim(self, run: Run) -> Generator[str, None, Claim | None]:
        """What lies in the report's folder may well be something else, so it is checked only if it names this run."""
        path = default_folder(self.config) / RESULTS
        try:
            claim = Claim.read(path)
        except (AuditError, ConfigError):
            if path.exists():
                yield f"Note: {path} holds no whole results of evalreport, and was not checked."
            return None
        if claim.entry not in self.ledger.by_hash:
            yield f"Note: {path} comes from a run that is not in this ledger, and was not checked."
        return claim if claim.entry == run.sha256 else None

    def _check_in_full(self, claim: Claim | None, today: Reloaded, comparison: Comparison) -> str:
        from evalreport.audit.earlier import earlier_verdicts

        run, again = today.run, comparison.model_dump(mode="json")
        upgraded = run.versions["evalreport"] != __version__
        unedited = replace(UNEDITED, added_keys=upgraded, dropped_keys=upgraded, remarks=upgraded)
        earlier = earlier_verdicts(PlanHistory.of(self.ledger.up_to(run), run), today.plan, today.cases)
        then, now = ([one.model_dump() for one in verdicts] for verdicts in (run.earlier_verdicts, earlier))
        found = list(differences(then, now, RECOMPUTED, unedited, "registration.earlier_verdicts"))
        if claim is None:
            recorded = run.verdict.model_dump(exclude_unset=True)
            found += differences(recorded, again["decision"], RECOMPUTED, unedited, "decision")
            refuse(found, f"the run of {run.time}")
            return "Results: recomputed, and the recorded verdict agrees. To check a report, add --results FILE."
        tolerance = unedited if digest(claim.comparison) == run.results_sha256 else EDITED
        found += [*differences(claim.comparison, again, RECOMPUTED, tolerance), *self._against_ledger(claim, run)]
        refuse(found, str(claim.path))
        return f"Results: recomputed, and {claim.path} agrees to within rounding.{claim.caveat}"

    def _has_its_files(self, run: Run) -> bool:
        files = {self.config.parent / one.path: one.sha256 for inputs in run.inputs.values() for one in inputs.files}
        return all(path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == files[path] for path in files)

    def _refused_today(self, claim: Claim | None, run: Run, cause: Problem) -> Iterator[str]:
        yield f"Inputs: the very files that the run of {run.time} read."
        if claim := claim or (yield from self._usual_claim(run)):
            yield self.check_hash(claim, run)
        yield "Scores: not recomputed."
        yield other_method(run, f"reaches no decision, since it refuses the inputs: {cause.message}")
        yield from self._status(run)

    def _candidates(self) -> list[Run]:
        """The runs of this plan that opened the same datasets as its latest look, newest first."""
        runs = [run for run in reversed(self.ledger.runs_of(self.config.name)) if run.digest == self.digest]
        if not runs:
            remedy = "Add --plan-only to check the plan alone. Scores come only from `evalreport run`."
            raise AuditError(Problem("no run of this plan is on record", str(self.config), remedy))
        latest_look = next((run for run in runs if run.inputs.keys() >= set(self.form.deciding)), runs[0])
        return [run for run in runs if run.inputs.keys() == latest_look.inputs.keys()]

    def _matching_run(self, runs: list[Run], load: Load) -> Reloaded:
        from evalreport.audit.fingerprints import fingerprints

        plan = runs[0].wording.applied_to(self.plan)
        cases = load(plan, [name for name in plan.datasets if name in runs[0].inputs])
        newest = Reloaded(runs[0], plan, cases, fingerprints(plan, cases))
        for run in runs:
            if not any(changed_inputs(today := replace(newest, run=run))):
                return today if run.wording == newest.run.wording else self._matching_run([run], load)
        raise AuditError(*changed_inputs(newest), Problem("nothing was recomputed"))

    def _against_ledger(self, claim: Claim, run: Run) -> Iterator[str]:
        tolerance = Tolerance(added_keys=run.method != METHOD or run.versions["evalreport"] != __version__)
        keys = audit_keys(self.ledger, run)
        # A report knows only the signatures that had been given when it was written.
        given = [one.model_dump(mode="json") for one in signatures_of(self.ledger, run)]
        keys["audit"] = cast("dict[str, JsonValue]", keys["audit"]) | {
            "signatures": [one for one in given if one in claim.signatures]
        }
        for key, expected in keys.items():
            yield from differences(claim.results.get(key), expected, "the ledger has", tolerance, key)

    def _status(self, run: Run | None) -> Iterator[str]:
        now = PlanHistory(self.ledger, self.config.name, self.form)
        if run is None:
            yield f"Status: {_status(now)}."
            return
        then = PlanHistory.of(self.ledger.up_to(run), run)
        merged = PlanHistory.of(Ledger(e for e in self.ledger.entries if not self.ledger.precedes(run, e)), run)
        if then.status == "registered" and merged.status != "registered":
            message = f"the run says `registered`, but with a branch merged since, the status is {_status(merged)}"
            raise AuditError(Problem(message, str(self.config), "Run it again for a report that says so."))
        yield f"Status: {_status(then)}."
        if later := len(now.looks.entries) - len(then.looks.entries):
            yield f"Other looks recorded since that run: {later:,}."
        if (now.status, now.causes) != (then.status, then.causes):
            since = "today's rules and what" if by_first_rules(run) else "what"
            yield f"With {since} has been recorded since, the status is now {_status(now)}."
        for review in now.looks.reviews.values():
            yield f"Review: {review.config} scored these outcomes afterwards, and {review.leader} ranked first."
        for one in signatures_of(self.ledger, run):
            conditions = f" Conditions: {one.conditions}" if one.conditions else ""
            yield f"Signed: {one.decision}, by {one.by} ({one.role}) at {one.time}, on their own word.{conditions}"


def _status(history: PlanHistory) -> str:
    causes = ", ".join(cause.replace("_", " ") for cause in history.causes)
    return f"{history.status} ({causes})" if causes else history.status
