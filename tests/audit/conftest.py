import pytest

from tests.audit.project import new_project


@pytest.fixture
def project(tmp_path):
    return new_project(tmp_path)
