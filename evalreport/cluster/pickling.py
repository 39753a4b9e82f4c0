"""Pickles functions and parts."""

import io
import pickle
from collections.abc import Callable
from typing import Any

import cloudpickle
import numpy as np


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        # A pickled dtype comes back as a copy, with which `np.add.at` takes ten times as long.
        if isinstance(value, np.dtype) and value.kind in "biuf":
            return np.dtype, (value.str,)
        return super().reducer_override(value)


def pickled(value: object, stays_inside: Callable[[pickle.PickleBuffer], bool] | None = None) -> bytes:
    content = io.BytesIO()
    _Pickler(content, protocol=5, buffer_callback=stays_inside).dump(value)
    return content.getvalue()
