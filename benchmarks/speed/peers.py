"""The tools that evalreport is timed against, each in an environment of its own."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).parent / "scripts"
TELEMETRY_OFF = {"DO_NOT_TRACK": "1", "ITERATIVE_DO_NOT_TRACK": "1"}


@dataclass(frozen=True)
class Peer:
    name: str
    script: str
    packages: tuple[str, ...]
    constraints: tuple[str, ...] = ()

    def python(self, cache: Path) -> Path:
        """The interpreter of this peer's environment, which is made on first use."""
        home = cache / "peers" / self.name
        python, marker = home / "bin" / "python", home / "installed"
        wanted = [*self.packages, *self.constraints]
        if not marker.exists() or marker.read_text().split() != wanted:
            print(f"Installing {self.name}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", "--compile", *wanted], check=True)
            marker.write_text("\n".join(wanted))
        return python

    def versions(self, cache: Path) -> str:
        code = "import sys, importlib.metadata as m; print(', '.join(f'{p} {m.version(p)}' for p in sys.argv[1:]))"
        return subprocess.check_output([self.python(cache), "-c", code, *self.packages], text=True).strip()


PEERS = {
    peer.name: peer
    for peer in (
        Peer("evidently", "with_evidently.py", ("evidently", "pandas"), ("evidently==0.7.*", "pandas<3")),
        Peer("bootstrap", "with_bootstrap.py", ("pandas", "pyarrow", "scikit-learn", "scipy")),
        Peer("utilsforecast", "with_utilsforecast.py", ("utilsforecast", "polars")),
        Peer("duckdb", "with_duckdb.py", ("duckdb",)),
    )
}
