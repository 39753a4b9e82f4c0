"""The Python interface. It is imported with the package, so everything heavy is imported where it is used."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """One evaluation. `data` is the content of results.json, from which everything else comes."""

    def __init__(self, data: dict[str, Any]) -> None:
        from evalreport.results.evaluation import ResultsFile

        self.data = data
        self._file = ResultsFile(data)

    @property
    def verdict(self) -> dict[str, Any]:
        """The decision: its `status`, `leader`, `contenders`, `qualified`, `choice`, `action` and `gaps`."""
        return dict(self.data["decision"])

    @property
    def scores(self) -> "pd.DataFrame":
        """A row for each dataset, model and metric: the value, its interval, or the reason why it is undefined."""
        import pandas as pd

        rows = [
            (dataset, model, metric, *map(score.get, ("value", "low", "high", "reason")))
            for dataset, found in self.data["datasets"].items()
            for model, scores in found["scores"].items()
            for metric, score in scores.items()
        ]
        frame = pd.DataFrame(rows, columns=["dataset", "model", "metric", "value", "low", "high", "reason"])
        return frame.astype({"value": float, "low": float, "high": float})

    def table(self, dataset: str | None = None) -> "pd.DataFrame":
        """One dataset's scores, with a row for each model and a column for each metric."""
        import pandas as pd

        from evalreport.errors import ConfigError, Problem

        datasets = self.data["datasets"]
        if dataset is None:
            dataset = next(iter(datasets)) if len(datasets) == 1 else self.data["plan"]["decision"]["dataset"]
        if dataset not in datasets:
            raise ConfigError(Problem(f"name one of the datasets: {', '.join(datasets)}"))
        values = {
            model: {metric: score["value"] for metric, score in scores.items()}
            for model, scores in datasets[dataset]["scores"].items()
        }
        return pd.DataFrame.from_dict(values, orient="index", dtype=float).rename_axis(index="model", columns="metric")

    def write(self, directory: str | os.PathLike[str], formats: str | Iterable[str] = "html,pdf") -> list[Path]:
        """Writes results.json, metrics.csv and the documents, as `evalreport run` does, and gives their paths."""
        from evalreport.output import parse_formats, publish

        published = publish(self._file, Path(directory), parse_formats(formats))
        if published.failure:
            raise published.failure
        return published.written

    def __repr__(self) -> str:
        from evalreport.report.terminal import summary

        return summary(self._file)

    def _repr_html_(self) -> str:
        from html import escape

        from evalreport.report.documents import FILES, render

        page = render(self._file, ["html"]).files[FILES["html"]].decode()
        # A frame keeps the report's styles and the notebook's apart.
        style = "width: 100%; height: 48rem; border: 0; background: white"
        return f'<iframe title="Evaluation report" sandbox style="{style}" srcdoc="{escape(page)}"></iframe>'


def evaluate(
    config: str | os.PathLike[str] | Mapping[str, Any],
    frames: Mapping[str, Any] | None = None,
    *,
    dataset: str | None = None,
) -> Results:
    """Compares the models of a config, given as a path or a mapping.

    `frames` maps the config's paths to pandas or Polars data frames that stand in for them. `dataset` opens only
    that one. With a path the run is recorded in the ledger beside the config; with a mapping there is no ledger.
    """
    from evalreport import pipeline

    return Results(pipeline.run(pipeline.open_config(config), dataset, frames).content)
