"""What is part of the plan, and how a change to it is declared."""

import hashlib
import json
import os
import pty
import random
import re
import shutil

import pytest
import yaml

import evalreport
from evalreport.plan import model
from evalreport.plan.canonical import canonical_plan
from evalreport.plan.load import plan_from_mapping
from evalreport.plan.values import Section
from evalreport.results.verdict import VerdictSummary
from tests.audit.project import CONFIG, Project, edited, orders
from tests.support import write_config

FULL = {
    "decision": {"primary_metric": "mae", "rationale": "Why.", "baseline": "a", "dataset": "d"},
    "costs": {"over": 1, "under": [{"beyond": 0, "per_unit": 1}]},
    "metrics": {"pinball": {"quantile": 0.9}, "within": {"tolerance": 5}},
    "datasets": {
        "d": {"path": "d.csv", "id": "id", "actual": "y", "time": "t", "group": "g", "history": {"path": "h.csv"}},
        "e": {"path": "e.csv", "actual": "y", "history": {"path": "h.csv"}, "id": "id"},
    },
    "models": {"a": {}, "b": {}, "n": {"naive": "mean"}},
}
CHANGES = [
    ("decision.question", "Which?"),
    ("decision.primary_metric", "rmse"),
    ("decision.rationale", "Another reason."),
    ("decision.baseline", "b"),
    ("decision.margin", "2%"),
    ("decision.target", 0),
    ("decision.candidate", "b"),
    ("decision.confidence", 0.9),
    ("decision.dataset", "all"),
    ("costs.large_errors", "proportional"),
    ("costs.measured_in", "ratios"),
    ("costs.over", {"column": "price"}),
    ("costs.under", [{"beyond": 1, "per_unit": 1}]),
    ("costs.under", [{"beyond": 0, "per_unit": 2}]),
    ("costs.under", [{"beyond": 0, "per_unit": 1, "fee": 3}]),
    ("costs.cases_per_year", 100),
    ("metrics.pinball.quantile", 0.8),
    ("metrics.within.tolerance", 0),
    ("datasets.d.actual", "z"),
    ("datasets.d.id", "other"),
    ("datasets.d.transform", "exp"),
    ("datasets.d.match", "position"),
    ("datasets.d.where", {"path": "x"}),
    ("datasets.d.predictions.column", "p_{model}"),
    ("datasets.d.predictions.where", {"team": "{model}"}),
    ("datasets.d.predictions.id", "key"),
    ("datasets.d.missing", "common"),
    ("datasets.d.time", "u"),
    ("datasets.d.horizon", 2),
    ("datasets.d.origin", "cutoff"),
    ("datasets.d.group", "h"),
    ("datasets.d.dependence", "none"),
    ("datasets.d.weight", "w"),
    ("datasets.d.average", "per_group"),
    ("datasets.d.segments", ["city"]),
    ("datasets.d.history.time", "day"),
    ("datasets.d.history.season", 7),
    ("datasets.d.history.flat", "exclude"),
    ("datasets.e", None),
    ("models.b", None),
    ("models.c", {}),
    ("models.b.column", "c"),
    ("models.b.where", {"team": "b"}),
    ("models.b.id", "key"),
    ("models.b.transform", "exp"),
    ("models.b.scale", 2),
    ("models.b.offset", 2),
    ("models.b.floor", 0),
    ("datasets.d.absent", "zero"),
    ("models.n.naive", "last"),
]


@pytest.mark.parametrize(("key", "value"), CHANGES)
def test_an_undeclared_change_to_any_field_stops_the_run_with_the_difference(tmp_path, key, value):
    project = Project(tmp_path, settings=FULL)
    project.register()
    message = project.edit({key: value}).refuse("run")
    assert f"    {key}: " in message
    assert "evalreport amend config.yaml" in message
    assert len(project.entries()) == 1


QUICK = {"decision.guardrails": [{"fact": "ms", "at_most": 9}], "models.a.facts": {"ms": 1}}
LEVEL = {"datasets.d.levels": {"all": {"by": ["g"]}}, "datasets.e": None}
LATER_KEYS = [
    ({"decision.dataset": "all"}, {"decision.across": "sampled"}),
    ({}, {"datasets.d.levels": {"all": {"by": ["g"]}}}),
    (LEVEL, {"decision.level": "all"}),
    ({}, QUICK),
    *(
        (
            {"decision.guardrails": [{"metric": "mae", "at_most": 1}]},
            {"decision.guardrails": [{"metric": "mae", **limit}]},
        )
        for limit in (
            {"at_least": 1},
            {"between": [0, 1]},
            {"worse_by_at_most": 1},
            {"at_most": 1, "evidence": "shown"},
        )
    ),
    (QUICK, {"models.a.facts": {"ms": 10}}),
    ({}, {"datasets.d.attributes": {"path": "more.csv"}}),
    ({"datasets.d.segments": ["age"]}, {"datasets.d.segments": [{"column": "age", "bins": [18]}]}),
    ({}, {"models.b.fallback": "a"}),
    ({}, {"models.b.quantiles": {0.5: "middle"}}),
    ({}, {"models.b.quantile_column": "level"}),
    ({}, {"models.b.samples": "draw_*"}),
    ({}, {"models.b.sample_column": "draw"}),
    ({}, {"models.b.sd": "spread"}),
]


@pytest.mark.parametrize(("before", "change"), LATER_KEYS)
def test_guardrails_levels_and_distributions_are_in_the_digest(before, change):
    config = edited(FULL, before)
    digests = {canonical_plan(plan_from_mapping(one)).digest for one in (config, edited(config, change))}
    assert len(digests) == 2


def test_a_code_for_blanks_is_in_the_plan(project):
    project.register()
    assert "datasets.orders.format" in project.edit({"datasets.orders.format.blank": [-999]}).refuse("run")


@pytest.mark.parametrize("seed", range(6))
def test_nothing_outside_the_digest_changes_a_verdict(seed):
    draw = random.Random(seed)
    tables = [orders(seed + number).assign(twin=lambda table: table.erratic) for number in range(3)]
    frames = {f"{number}.csv": table for number, table in enumerate(tables)}

    def decide():
        def label():
            return draw.choice(["time", "delay", "wait"])

        def shuffled(names):
            return draw.sample(list(names), len(names))

        dataset = {"id": "order", "actual": "minutes", "segments": shuffled(["city", "value"])}
        config = {
            "title": label(),
            "name_cases": draw.random() < 0.5,
            "outcome": {"name": label(), "unit": "minutes"},
            "costs": {"over": 1, "under": 2, "currency": label(), "notes": label()},
            "decision": {"primary_metric": "mae", "baseline": "spare", "dataset": ("all", "0.csv")[seed % 2]},
            "datasets": {path: dataset | {"path": path, "outcome": {"name": label()}} for path in shuffled(frames)},
            "models": {
                name: {"description": label(), "label": f"{label()} {name}", "facts": {"owner": label()}}
                for name in shuffled(["steady", "erratic", "twin", "spare"])
            },
        }
        config["decision"] |= {"target": 3} if seed % 2 else {}
        results = evalreport.evaluate(config, frames=frames).data
        return results["audit"]["plan_digest"], {key: results["decision"][key] for key in VerdictSummary.model_fields}

    assert decide() == decide() == decide()


def test_every_key_of_the_config_is_either_tried_above_or_known_to_decide_nothing():
    sections = [item for item in vars(model).values() if isinstance(item, type) and issubclass(item, Section)]
    keys = {key for section in sections if section not in (model.Format, model.Outcome) for key in section.model_fields}
    tried = {part for key, _ in CHANGES for part in key.split(".")} | {"beyond", "per_unit", "fee"}
    tried |= {key for _, after in LATER_KEYS for key in re.findall(r"\w+", str(after))} - {"path"}
    assert keys - tried == {
        "label",
        "title",
        "outcome",
        "description",
        "unit",
        "currency",
        "notes",
        "path",
        "format",
        "name_cases",
    }


def test_the_difference_gives_the_old_and_the_new_value(project):
    project.register()
    assert 'decision.primary_metric: was "mae", now "rmse"' in project.edit({"decision.primary_metric": "rmse"}).refuse(
        "run"
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"title": "New", "outcome": {"name": "time", "unit": "minutes"}},
        {"models": {"erratic": {"description": "Fitted in May."}, "steady": {"column": "steady", "scale": 1}}},
        {"decision.confidence": "0.950", "decision.margin": "0%", "decision.dataset": "orders"},
        {"decision.primary_metric": "MAE", "decision.rationale": "Every minute\ncosts  the same.\n"},
        {"datasets.orders.match": "id", "datasets.orders.missing": "error", "datasets.orders.dependence": "none"},
        {"datasets.orders.predictions": {"column": "{model}", "id": ["order"]}, "datasets.orders.where": {}},
        {"datasets.orders.format": {"delimiter": ","}, "datasets.orders.path": "./orders.csv", "costs": {"notes": "x"}},
    ],
)
def test_labels_spelling_and_defaults_written_out_are_no_change(project, changes):
    digest = project.register()
    project.run()
    project.edit(changes).succeed("verify", "--results", project.out / "results.json", "--expect", digest)
    registration = project.run()["registration"]
    assert (registration["status"], registration["digest"]) == ("registered", digest)


def test_comments_key_order_a_new_folder_and_windows_line_ends_are_no_change(project, tmp_path_factory):
    digest = project.register()
    project.run()
    moved = Project(shutil.copytree(project.folder, tmp_path_factory.mktemp("other") / "moved"))
    (moved.folder / "data").mkdir()
    (moved.folder / "orders.csv").rename(moved.folder / "data/new.csv")
    settings = edited(CONFIG, {"datasets.orders.path": "data/new.csv"})
    write_config(moved.folder, "# A comment\n" + yaml.safe_dump(settings, sort_keys=True))
    for path in (moved.config, moved.folder / "data/new.csv", *moved.entries()):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    moved.succeed("verify", "--expect", digest)
    assert moved.status() == ("registered",)


def test_the_order_of_datasets_segments_and_filter_values_is_no_change():
    def plan(order):
        dataset = {"path": "x.csv", "actual": "y", "segments": ["a", "b"][::order], "where": {"c": [1, 2][::order]}}
        datasets = dict([("p", dataset), ("q", dataset)][::order])
        return canonical_plan(plan_from_mapping(edited(CONFIG, {"datasets": datasets, "decision.dataset": "all"})))

    assert json.dumps(plan(1).root) == json.dumps(plan(-1).root)


def test_a_later_release_with_new_keys_finds_an_old_plan_unchanged():
    class LaterDecision(model.Decision):
        tie_break: str = "first"
        reviewer: str | None = None

    class LaterPlan(model.Plan):
        decision: LaterDecision

    old = canonical_plan(plan_from_mapping(FULL))
    assert canonical_plan(LaterPlan.model_validate(FULL)) == old
    assert canonical_plan(LaterPlan.model_validate(edited(FULL, {"decision.tie_break": "last"}))) != old


def test_the_digest_is_the_sha256_of_the_canonical_plan(project):
    canonical = (
        '{"datasets":{"orders":{"actual":"minutes","average":"per_case","dependence":[],"id":["order"],"match":"id",'
        '"missing":"error","predictions":{"column":"{model}","id":["order"]}}},"decision":{"confidence":0.95,'
        '"dataset":"orders","margin":"0","primary_metric":"mae","rationale":"Every minute costs the same."},'
        '"models":{"erratic":{},"steady":{}}}'
    )
    assert project.register() == hashlib.sha256(canonical.encode()).hexdigest()
    assert project.run()["plan"] == json.loads(canonical)


def test_a_plan_can_be_registered_before_its_data_exists(tmp_path):
    project = Project(tmp_path)
    project.register("--by", "Pricing team")
    registration = project.save(orders()).run()["registration"]
    assert (registration["status"], registration["by"]) == ("registered", "Pricing team")


def test_registering_needs_a_rationale_and_a_declaration_and_otherwise_writes_nothing(project):
    assert "--seen-results" in project.refuse("register", code=2)
    project.edit({"decision.rationale": None})
    assert "rationale" in project.refuse("register", "--seen-results", "no", code=2)
    assert not project.ledger.exists()


def test_register_asks_on_a_terminal_until_it_gets_an_answer(project):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"perhaps\nYes\n")
    _, asked = project.spawn("register", project.name, stdin=terminal).communicate(timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert asked.count("[yes/no]") == 2
    assert project.status() == ("after_results", "results_seen")


def test_register_points_out_a_metric_that_contradicts_the_costs(project):
    project.edit({"costs.large_errors": "disproportionate"})
    assert "calls for choosing by RMSE" in project.succeed("register", "--seen-results", "no")


def test_a_second_registration_is_refused_even_for_a_changed_plan(project):
    project.register()
    project.edit({"decision.primary_metric": "rmse"})
    assert "already registered" in project.refuse("register", "--seen-results", "no")


def test_an_amendment_needs_a_registration_a_change_a_reason_and_a_declaration(project):
    assert "not registered" in project.refuse("amend", "--reason", "x", "--seen-results", "no")
    project.register()
    assert "is the same" in project.refuse("amend", "--reason", "x", "--seen-results", "no", code=2)
    project.edit({"decision.primary_metric": "rmse"})
    assert "blank" in project.refuse("amend", "--reason", " ", "--seen-results", "no", code=2)
    assert "--seen-results" in project.refuse("amend", "--reason", "x", code=2)
    assert len(project.entries()) == 1


def test_an_unregistered_plan_changes_freely_and_the_results_list_the_change(project):
    project.run()
    registration = project.edit({"decision.primary_metric": "rmse"}).run()["registration"]
    assert (registration["status"], registration["digest"]) == ("unregistered", None)
    assert registration["plan_changes"] == [{"key": ["decision", "primary_metric"], "before": "mae", "after": "rmse"}]
