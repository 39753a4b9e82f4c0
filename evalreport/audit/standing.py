"""What the ledger says of a plan: its status, and the `registration` and `audit` keys of the results."""

from itertools import pairwise

from evalreport.audit.ledger import Entry, Json, Ledger
from evalreport.audit.looks import find_looks
from evalreport.plan.canonical import changes, deciding

_TEST = ("primary_metric", "baseline", "margin", "target", "candidate", "confidence")


class Standing:
    def __init__(self, ledger: Ledger, config: str | None, plan: Json, run: Entry | None = None) -> None:
        self.ledger, self.config, self.plan = ledger, config, plan
        self.declarations = ledger.declarations(config)
        self.looks = find_looks(ledger, config, plan, run)
        self._looked = {look["sha256"] for look in self.looks.runs}
        self._admissions = [entry for entry in self.declarations if self._admits_seeing(entry)]
        self.causes = self._causes() if self.declarations else []

    @classmethod
    def of(cls, ledger: Ledger, run: Entry) -> "Standing":
        return cls(ledger, run["config"], run["plan"], run)

    @property
    def status(self) -> str:
        return "unregistered" if not self.declarations else "after_results" if self.causes else "registered"

    def is_look(self, entry: Entry) -> bool:
        return entry["sha256"] in self._looked

    def seen_under(self) -> list[Entry]:
        """The entries under whose plans results were seen, by the ledger or by the user's word. Oldest first."""
        admitted = {entry["sha256"] for entry in self._admissions}
        replaced = {before["sha256"] for before, after in pairwise(self.declarations) if after["sha256"] in admitted}
        return [entry for entry in self.ledger.entries if self.is_look(entry) or entry["sha256"] in replaced]

    def _admits_seeing(self, declaration: Entry) -> bool:
        """A declaration is about its own plan's deciding data, and lapses once runs show that to be other data."""
        if declaration["seen_results"] is False:
            return False
        then = set(deciding(declaration["plan"]))
        shown_to_differ = {
            name
            for run in self.ledger.of(self.config)
            if run["kind"] == "run" and not self.is_look(run)
            for name in run["inputs"]
        }
        return bool(then & set(deciding(self.plan))) or not then <= shown_to_differ

    def _causes(self) -> list[str]:
        found = set()
        for declaration in self.declarations:
            for look in self.looks.runs:
                if self.ledger.precedes(look, declaration):
                    found.add(f"{declaration['kind']}_after_look")
                elif not self.ledger.precedes(declaration, look):
                    found.add("order_unknown")
        facts = {
            "results_seen": any(entry["seen_results"] or not found for entry in self._admissions),
            "outcomes_changed": self.looks.outcomes,
            "columns_changed": self.looks.columns,
            "predictions_replaced": self.looks.predictions,
            "other_models": self.looks.other_models,
        }
        return sorted(found | {cause for cause, holds in facts.items() if holds})


def audit_keys(ledger: Ledger, run: Entry) -> Json:
    """From the run's entry and those before it alone, so that they come out the same however the ledger grows."""
    standing = Standing.of(ledger.up_to(run), run)
    return {"registration": _registration(standing, run), "audit": _audit(standing, run), "plan": run["plan"]}


def _registration(standing: Standing, run: Entry) -> Json:
    declared, looks = standing.declarations, standing.looks
    stamped = [entry for entry in declared if entry["timestamp"]]
    return {
        "status": standing.status,
        "digest": run["digest"] if declared else None,
        "time": declared[0]["time"] if declared else None,
        "by": declared[0]["by"] if declared else None,
        "amendments": sum(entry["kind"] == "amended" for entry in declared),
        "timestamp": _timestamp(stamped[-1]) | {"covers_plan": stamped[-1]["digest"] == run["digest"]}
        if stamped
        else None,
        "causes": standing.causes,
        "plan_changes": _plan_changes(standing),
        "changed_outcomes": looks.outcomes,
        "changed_columns": looks.columns,
        "replaced_predictions": looks.predictions,
        "other_models": looks.other_models,
        "other_configs": sorted({look["config"] for look in looks.runs} - {run["config"]}),
        "earlier_datasets": _earlier_datasets(standing),
        "earlier_verdicts": run["earlier_verdicts"],
    }


def _plan_changes(standing: Standing) -> list[Json]:
    """Since results were first seen. Another config spells its data its own way, so only its test is compared."""
    seen, found = standing.seen_under(), {}
    if seen and not (standing.declarations and standing.ledger.precedes(standing.declarations[-1], seen[0])):
        for change in changes(seen[0]["plan"], standing.plan):
            if change["key"][0] in ("costs", "metrics") or change["key"] in (["decision", key] for key in _TEST):
                found[tuple(change["key"])] = change
    own = next((entry["plan"] for entry in seen if entry["config"] == standing.config), standing.plan)
    found |= {tuple(change["key"]): change for change in changes(own, standing.plan)}
    return [found[key] for key in sorted(found)]


def _earlier_datasets(standing: Standing) -> list[str]:
    """Those that decided an earlier run. A second hold-out is a second try, which readers should know."""
    runs = [entry for entry in standing.ledger.of(standing.config) if entry["kind"] == "run"]
    decided = {name for run in runs for name in deciding(run["plan"]) if name in run["inputs"]}
    return sorted(decided - set(deciding(standing.plan)))


def _audit(standing: Standing, run: Entry) -> Json:
    recorded = run["config"] is not None
    history = _history(standing) if recorded else []
    return {
        "time": run["time"] if recorded else None,
        "entry": run["sha256"] if recorded else None,
        "config": run["config"],
        "plan_digest": run["digest"],
        "versions": run["versions"],
        "is_look": standing.is_look(run),
        "inputs": {
            name: {
                "cases": run["inputs"][name]["cases"],
                "outcomes": run["inputs"][name]["outcomes"]["sha256"],
                "predictions": {model: marks["sha256"] for model, marks in run["inputs"][name]["predictions"].items()},
                "files": run["inputs"][name]["files"],
            }
            for name in run["inputs"]
        },
        "history": history,
    }


def _history(standing: Standing) -> list[Json]:
    history, before = [], None
    for entry in standing.ledger.entries:
        own = entry["config"] == standing.config
        if not own and not standing.is_look(entry):
            continue
        event = {
            "entry": entry["sha256"],
            "time": entry["time"],
            "kind": entry["kind"] if entry["kind"] != "run" else "look" if standing.is_look(entry) else "development",
            "config": entry["config"],
            "digest": entry["digest"],
            "primary_metric": entry["plan"]["decision"]["primary_metric"],
            "changes": changes(before, entry["plan"]) if own and before else [],
        }
        if entry["kind"] == "run":
            event |= {"datasets": list(entry["inputs"]), **{key: entry["verdict"][key] for key in ("leader", "tied")}}
        else:
            event |= {key: entry[key] for key in ("seen_results", "by", "reason")}
            event["timestamp"] = _timestamp(entry) if entry["timestamp"] else None
        history.append(event)
        before = entry["plan"] if own else before
    return history


def _timestamp(entry: Entry) -> Json:
    return {key: entry["timestamp"][key] for key in ("time", "authority")}
