import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# The recipe for MLflow must stay on this machine.
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", DO_NOT_TRACK="true")


@pytest.fixture
def reference_data(tmp_path):
    """Copies one of the published evaluations, since a run writes a ledger beside its config."""
    folder = os.environ.get("EVALREPORT_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("EVALREPORT_REFERENCE_DATA does not name a folder")

    def copy(name):
        target = shutil.copytree(Path(folder) / name, tmp_path / Path(name).name, copy_function=shutil.copyfile)
        for path in (target, *target.rglob("*")):
            path.chmod(0o755)
        return target

    return copy
