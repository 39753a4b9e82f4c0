"""Makes the project in tests/audit/format1, which later releases must go on opening.

    python -m tests.audit.make_fixture

Run it only before a format's first release. After that the files stand for users' ledgers, and never change.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.audit.authority import Authority, serving
from tests.audit.project import Project, orders

FIXTURE = Path(__file__).parent / "format1"
SETTINGS = {
    "title": "Delivery times",
    "decision": {"primary_metric": "mae", "rationale": "Every minute costs the same.", "dataset": "orders"},
    "costs": {"over": 0.1, "under": [{"per_unit": 0.2}, {"beyond": 3, "per_unit": 0.5, "fee": 5}]},
    "datasets": {
        "orders": {"path": "orders.csv", "id": "order", "actual": "minutes", "weight": "value", "segments": "city"},
        "validation": {"path": "validation.csv", "actual": "minutes"},
    },
    "models": ["steady", "erratic"],
}


def main():
    shutil.rmtree(FIXTURE, ignore_errors=True)
    FIXTURE.mkdir()
    project = Project(FIXTURE, settings=SETTINGS).save(orders()).save(orders(seed=1, cases=30), "validation.csv")
    project.run("--dataset", "validation")
    with TemporaryDirectory() as folder, serving((authority := Authority(Path(folder))).reply) as url:
        project.register("--by", "Pricing team", "--timestamp-url", url)
        shutil.copy(authority.root, FIXTURE / "authority.pem")
    project.run("--dataset", "orders")
    project.amend({"decision.primary_metric": "rmse"}, seen=None)
    project.run()
    shutil.move(project.out / "results.json", FIXTURE)
    shutil.rmtree(project.out.parent)


if __name__ == "__main__":
    main()
