"""The ledger's findings in words: page one's answer, and the audit trail."""

from datetime import date

from evalreport.metrics.catalogue import METRICS
from evalreport.report.sections.audit_trail import Trail, build_trail
from evalreport.report.view import known
from evalreport.report.words.answer import Answer
from evalreport.results.audit import EarlierVerdict, PlanChange, Registration
from evalreport.results.evaluation import Evaluation
from evalreport.support.phrases import capital, listing, shorten

QUESTION = "Was the metric fixed in advance?"


_MOST_WORDS, _MOST_LETTERS = 60, 420
_MONTHS = "January February March April May June July August September October November December"
_SETTINGS = {
    "primary_metric": "the metric",
    "dataset": "the deciding dataset",
    "confidence": "the confidence level",
    "costs": "the costs",
    "metrics": "a metric's setting",
    "models": "the models",
    "datasets": "the dataset settings",
}


def fixed_in_advance(results: Evaluation) -> Answer:
    """Page one has room for about 60 words, so names give way to counts until it fits."""
    for named in (3, 2, 1, 0):
        short, sentences = _findings(results, named)
        text = " ".join(sentences)
        if len(text.split()) <= _MOST_WORDS and len(text) <= _MOST_LETTERS:
            break
    return Answer(QUESTION, short, text)


def trail(results: Evaluation) -> Trail:
    """What `sections/audit.html.j2` shows. It has room for every finding that page one may have shortened."""
    registration = results.registration
    findings = [_opening(results)[1], *_changes(registration, 10), *_other_tries(registration, 10)]
    findings += [_earlier_verdict(results, earlier, 1) for earlier in registration.earlier_verdicts]
    return build_trail(results, findings)


def _findings(results: Evaluation, named: int) -> tuple[str, list[str]]:
    registration = results.registration
    short, opening = _opening(results)
    sentences = [opening, *_changes(registration, named)]
    if earlier := registration.earlier_verdicts:
        sentences.append(_earlier_verdict(results, earlier[0], named))
        sentences += [f"{len(earlier) + 1} metrics were tried."] if len(earlier) > 1 else []
    return short, sentences + _other_tries(registration, named) + _evidence(registration, named)


def _opening(results: Evaluation) -> tuple[str, str]:
    registration = results.registration
    causes = set(registration.causes)
    if registration.status == "unregistered":
        return "No.", "The plan was not registered, so treat this comparison as exploratory."
    registered = f"The plan was registered on {day(known(registration.time))}"
    if not causes:
        if count := registration.amendments:
            registered += f" and amended {'once' if count == 1 else 'twice' if count == 2 else f'{count} times'}"
        if not results.audit.is_look:
            return "Yes.", f"{registered}. This is a development run, which did not open the deciding data."
        return "Yes.", f"{registered}, before any recorded run on the deciding data."
    if "registered_after_look" in causes:
        return "No.", "The plan was registered only after the deciding data had been scored."
    declarations = (event for event in results.audit.history if event.kind == "registered")
    if "results_seen" in causes and next(declarations).seen_results:
        return "No.", "The plan was registered by someone who declared having seen results."
    amended_late = causes & {"amended_after_look", "results_seen"}
    if amended_late and any(earlier.config == results.audit.config for earlier in registration.earlier_verdicts):
        return "No.", "The plan was amended after results were seen."
    if "order_unknown" in causes:
        return "Not shown.", "The deciding data was scored on another branch, perhaps before the plan was fixed."
    if amended_late:
        return "Partly.", "The plan was registered, then amended after results were seen."
    return "Partly.", "The plan was registered in advance, but its inputs did not stay the same."


def _changes(registration: Registration, named: int) -> list[str]:
    settings = [_setting(change) for change in registration.plan_changes]
    settings = sorted(dict.fromkeys(settings), key=lambda setting: setting != "the metric")
    parts = settings if len(settings) <= named else ["the plan"]
    if registration.changed_outcomes:
        parts.append("the cases or outcomes" if named else "the outcomes")
    if columns := list(dict.fromkeys(change.column for change in registration.changed_columns)):
        parts += [f"the {_clip(column)}" for column in columns] if len(columns) <= named else ["other inputs"]

    versions: dict[str, int] = {}
    for change in registration.replaced_predictions:
        versions[change.model] = max(change.versions, versions.get(change.model, 0))
    if len(versions) > max(named, 1):
        parts.append(f"{len(versions)} models’ predictions (up to {max(versions.values())} versions scored)")
    elif versions:
        counted = [f"{_clip(model, named)} ({count} versions scored)" for model, count in versions.items()]
        parts.append(f"the predictions of {listing(counted, 10)}")
    if not parts:
        return []
    causes = set(registration.causes)
    when = "since then" if causes == {"amended_after_look"} else "since results were seen"
    when = "between runs" if "order_unknown" in causes or not named else when
    return [f"Changed {when}: {listing(parts, 30)}."]


def _setting(change: PlanChange) -> str:
    name = change.key[1] if change.key[0] == "decision" else change.key[0]
    return _SETTINGS.get(name, f"the {name}")


def _other_tries(registration: Registration, named: int) -> list[str]:
    sentences = []
    if models := registration.other_models:
        listed = f" ({listing(map(_clip, models), 10)})" if len(models) <= named else ""
        sentences.append(
            f"Another config scored a different set of models{listed}." if named else "Other models were tried."
        )
    if datasets := registration.earlier_datasets:
        listed = listing(map(_clip, datasets), 10) if len(datasets) <= named else "other data"
        sentences.append(f"An earlier run was decided on {listed}." if named else "Other data decided earlier.")
    return sentences


def _earlier_verdict(results: Evaluation, earlier: EarlierVerdict, named: int) -> str:
    metric, decision = METRICS[earlier.primary_metric].term, earlier.decision
    if earlier.primary_metric == results.primary_metric:
        metric += " with other prices" if "prices" in METRICS[earlier.primary_metric].needs else " with another setting"
    which = "the earlier metric" if earlier.config == results.audit.config else "another config’s metric"
    if decision is None:
        return f"{capital(which)}, {metric}, cannot be computed on these inputs."
    leader = _clip(decision.leader, named)
    findings = {
        "clear": f"{leader} clearly leads",
        "too_close": f"{leader} leads, too narrowly to call",
        "too_few": f"{leader} leads, on too little data",
        "single_model": f"{leader} has no rival",
    }
    finding = f"{leader} ties for the lead" if decision.tied else findings[decision.status]
    if decision.qualified and (decision.action or decision.target):
        first = decision.qualified[0]
        finding += "; it qualifies" if first == decision.leader else f"; {_clip(first, named)} qualifies"
    elif decision.status != "too_few" and (decision.action or decision.target):
        finding += "; the baseline stays" if decision.action else "; no model qualifies"
    return f"Under {which}, {metric}{'' if earlier.recomputed else ', as then scored'}, {finding}."


def _evidence(registration: Registration, named: int) -> list[str]:
    if registration.status == "unregistered":
        return []
    stamp = registration.timestamp
    if not named:
        return [f"Evidence: local ledger{', timestamp' if stamp and stamp.covers_plan else ''}."]
    if stamp is None:
        return ["The evidence is a local ledger, which cannot show that nobody looked."]
    of = f"of {day(stamp.time)}" if stamp.covers_plan else "on an earlier version"
    return [f"The evidence is a local ledger and a timestamp token {of}; neither shows that nobody looked."]


def day(time: str) -> str:
    """Spelled out here, since strftime would follow the machine's language."""
    when = date.fromisoformat(time[:10])
    return f"{when.day} {_MONTHS.split()[when.month - 1]} {when.year}"


def _clip(name: str, named: int = 1) -> str:
    return shorten(name, 60 if named else 24)
