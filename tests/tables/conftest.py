from tests.cases.conftest import folder

__all__ = ["folder"]
