"""Read a large gene matrix, beside a bare `pandas.read_csv`: `python -m benchmarks.reading`."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from engine.data.loading import load

from .measuring import hardware, in_fresh_process, peak_megabytes, table, write_section

GENES, SAMPLES = 60_000, 1_000
HEADER = ("Values", "File", "pandas", "Halflabel", "Times as long", "Peak memory over the matrix's")


def write(path: Path, kind: str) -> None:
    random = np.random.default_rng(0)
    cells = np.array([str(n) if kind == "counts" else f"{n / 1000:.3f}" for n in range(20_000)], dtype=object)
    with path.open("w") as file:
        print("gene", *(f"S{j}" for j in range(SAMPLES)), sep=",", file=file)
        for gene in range(GENES):
            row = np.minimum(random.exponential(300 if kind == "counts" else 4000, SAMPLES), len(cells) - 1)
            print(f"G{gene}", ",".join(cells[row.astype(int)]), sep=",", file=file)
    sheet = "".join(f"S{j},{'AB'[j % 2]}\n" for j in range(SAMPLES))
    path.with_name("samples.csv").write_text("sample,condition\n" + sheet)


def measure(reader: str, path: Path) -> tuple[float, float, float]:
    """Seconds, peak megabytes, and how many values are above 0, which preparing them does not change."""
    start = time.process_time()
    read = pd.read_csv(path) if reader == "pandas" else load(path, path.with_name("samples.csv"))
    seconds, peak = time.process_time() - start, peak_megabytes()
    return (
        seconds,
        peak,
        float((read.select_dtypes("number") > 0).sum().sum() if isinstance(read, pd.DataFrame) else (read.X > 0).sum()),
    )


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.csv"
        for kind in ("counts", "three decimals"):
            write(path, kind)
            bare, ours = (in_fresh_process(measure, reader, path) for reader in ("pandas", "halflabel"))
            np.testing.assert_allclose(ours[2], bare[2])
            times = (f"{bare[0]:.1f} s", f"{ours[0]:.1f} s", f"{ours[0] / bare[0]:.2f}")
            memory = ours[1] * 2**20 / (8 * GENES * SAMPLES)
            rows.append((kind, f"{path.stat().st_size / 1e6:.0f} MB", *times, f"{memory:.2f}"))
    print(text := f"{table(HEADER, rows)}\n\n{hardware('pandas')}")
    write_section("performance.md", "reading", text)


if __name__ == "__main__":
    main()
