"""The Python interface. It is imported with the package, so everything heavy is imported where it is used."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

    from evalreport.output import Sources


class Results:
    """One evaluation. `data` is the content of results.json, from which everything else comes."""

    def __init__(self, data: dict[str, Any]) -> None:
        from evalreport.results.evaluation import ResultsFile

        self.data = data
        self._file = ResultsFile(data)
        self._sources: Sources | None = None  # known where the results were just computed

    @property
    def verdict(self) -> dict[str, Any]:
        """The decision: its `status`, `leader`, `contenders`, `qualified`, `choice`, `action` and `gaps`."""
        return dict(self.data["decision"])

    @property
    def scores(self) -> "pd.DataFrame":
        """A row for each dataset, model and metric: the value, its interval, or the reason why it is undefined."""
        import pandas as pd

        rows = [
            (dataset, model, metric, score.value, score.low, score.high, score.reason)
            for dataset, found in self._file.evaluation.datasets.items()
            for model, scores in found.scores.items()
            for metric, score in scores.items()
        ]
        frame = pd.DataFrame(rows, columns=["dataset", "model", "metric", "value", "low", "high", "reason"])
        return frame.astype({"value": float, "low": float, "high": float})

    def table(self, dataset: str | None = None) -> "pd.DataFrame":
        """One dataset's scores, with a row for each model and a column for each metric."""
        import pandas as pd

        from evalreport.errors import ConfigError, Problem

        datasets = self._file.evaluation.datasets
        if dataset is None:
            dataset = next(iter(datasets)) if len(datasets) == 1 else self._file.evaluation.declared.decision.dataset
        if dataset is None or dataset not in datasets:
            raise ConfigError(Problem(f"name one of the datasets: {', '.join(datasets)}"))
        values = {
            model: {metric: score.value for metric, score in scores.items()}
            for model, scores in datasets[dataset].scores.items()
        }
        return pd.DataFrame.from_dict(values, orient="index", dtype=float).rename_axis(index="model", columns="metric")

    def write(self, directory: str | os.PathLike[str], formats: str | Iterable[str] = "html,pdf") -> list[Path]:
        """Writes results.json, metrics.csv and the documents, as `evalreport run` does, and gives their paths."""
        from evalreport.output import Destination, Sources, parse_formats, publish

        inputs = self._file.evaluation.audit.inputs.values()
        hashes = {file.sha256 for scored in inputs for file in scored.files if file.sha256}
        destination = Destination(Path(directory), parse_formats(formats), self._sources or Sources(hashes=hashes))
        destination.require_free()
        published = publish(self._file, destination)
        if published.failure:
            raise published.failure
        return published.written

    def __repr__(self) -> str:
        from evalreport.report.terminal import summary

        return summary(self._file)

    def _repr_html_(self) -> str:
        from html import escape

        from evalreport.output.names import DOCUMENTS
        from evalreport.output.ownership import sealed
        from evalreport.report.documents import render

        name = DOCUMENTS["html"]
        page = sealed(name, render(self._file, ["html"]).files[name]).decode()
        # A frame keeps the report's styles and the notebook's apart.
        style = "width: 100%; height: 48rem; border: 0; background: white"
        return f'<iframe title="Evaluation report" sandbox style="{style}" srcdoc="{escape(page)}"></iframe>'


def evaluate(
    config: str | os.PathLike[str] | Mapping[str, Any],
    frames: Mapping[str, Any] | None = None,
    *,
    dataset: str | None = None,
    client: "Client | None" = None,
) -> Results:
    """Compares the models of a config, given as a path or a mapping.

    `frames` maps the config's paths to pandas or Polars data frames that stand in for them. `dataset` opens only
    that one. With a path the run is recorded in the ledger beside the config; with a mapping there is no ledger.
    With a Dask `client`, its workers read and hold the files, which may then be larger than memory.
    """
    from evalreport import pipeline
    from evalreport.output import Sources

    opened = pipeline.open_config(config)
    with pipeline.on_cluster(opened, client) as placed:
        results = Results(pipeline.run(placed, dataset, frames).content)
    results._sources = Sources.of(opened)
    return results
