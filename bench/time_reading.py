"""Reading and writing simulated plant tables, beside pyarrow and pandas."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from bench.timing import best_seconds, report
from tools.probe import tables

RNG = np.random.default_rng(0)

# Run in a process of its own, whose high-water mark is reset just before it reads.
PEAK_GROWTH = """
import re, sys
from pathlib import Path
from tools.probe import tables
peak = lambda: int(re.findall(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[0])
Path("/proc/self/clear_refs").write_text("5")
before = peak()
tables.read(Path(sys.argv[1]))
print(1024 * (peak() - before))
"""


def readings(rows: int, columns: int, missing: float) -> pd.DataFrame:
    """Sensors of many scales, each recorded to four or five digits."""
    frame = {}
    for column in range(columns):
        magnitude = int(RNG.integers(0, 4))
        values = np.round(10.0**magnitude * (RNG.uniform(-1, 5) + RNG.normal(size=rows) / 4), 4 - magnitude)
        frame[f"sensor_{column}"] = np.where(RNG.random(rows) < missing, np.nan, values)
    return pd.DataFrame(frame)


def tires(rows: int) -> pd.DataFrame:
    head = {
        "serial": [f"T{row:08}" for row in range(rows)],
        "time": pd.Timestamp("2019-01-01") + pd.to_timedelta(np.cumsum(RNG.integers(77, size=rows)), "s"),
    }
    for name, levels in [("spec", 30), ("machine", 16), ("press", 80), ("operator", 60)]:
        head[name] = np.char.add(name[0].upper(), RNG.integers(levels, size=rows).astype(str))
    result = np.where(RNG.random(rows) < 0.06, "fail", "pass")
    return pd.concat([pd.DataFrame(head), readings(rows, 24, 0.003)], axis=1).assign(uniformity=result)


def check_same(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, check_exact=True)


def time_csv(frame: pd.DataFrame, path: Path) -> None:
    style = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path, style)
    check_same(tables.read(path).frame(), frame)
    ours, theirs = best_seconds(lambda: tables.read(path), lambda: pyarrow.csv.read_csv(path), rounds=7)
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK_GROWTH, path]))
    job = f"read CSV, {path.stat().st_size / 1e6:.0f} MB, {len(frame):,} x {frame.shape[1]}"
    report(job, ours, "pyarrow", theirs, f"peak memory {peak / (8 * frame.size):.2f}x the numbers")


def time_writing(folder: Path) -> None:
    frame = pd.DataFrame({"risk": RNG.random(2_000_000) ** 4, "inspect": RNG.integers(2, size=2_000_000)})
    arrow = pa.Table.from_pandas(frame)
    pyarrow.csv.write_csv(arrow, folder / "risks.csv")
    table = tables.read(folder / "risks.csv")
    ours, theirs = best_seconds(
        lambda: table.write(folder / "ours.csv"), lambda: pyarrow.csv.write_csv(arrow, folder / "theirs.csv")
    )
    check_same(pyarrow.csv.read_csv(folder / "ours.csv").to_pandas(), frame)
    report("write CSV, 2,000,000 risks", ours, "pyarrow", theirs)


def time_workbook(path: Path) -> None:
    tires(10_000).to_excel(path, index=False)
    frames = []
    (ours,) = best_seconds(lambda: tables.read(path))
    (theirs,) = best_seconds(lambda: frames.append(pd.read_excel(path)), rounds=2)
    check_same(tables.read(path).frame(), frames[0])
    report("read xlsx, 10,000 x 31", ours, "pandas", theirs)


def reduce_with_pandas(path: Path) -> list[float]:
    curves = pd.read_csv(path, index_col="t")
    t, values = curves.index.to_numpy(), curves.to_numpy()
    ranks = [curves.mean(), curves.median(), curves.min(), curves.max(), curves.mode().iloc[0], curves.std()]
    return list(np.array([*ranks, np.polyfit(t, values, 1)[0], np.trapezoid(values, t, axis=0)]).T.ravel())


def time_signals(folder: Path, cycles: int = 600) -> None:
    pd.DataFrame({"cycle": range(cycles)}).to_csv(folder / "parts.csv", index=False)
    for cycle in range(cycles):
        curves = readings(1_480, 5, 0).assign(t=np.arange(1_480) / 50)
        pyarrow.csv.write_csv(pa.Table.from_pandas(curves), folder / f"cycle_{cycle}.csv")
    ours_made, theirs_made = [], []
    ours, theirs = best_seconds(
        lambda: ours_made.append(tables.read_with_signals(folder / "parts.csv", folder / "cycle_{cycle}.csv")),
        lambda: theirs_made.append([reduce_with_pandas(folder / f"cycle_{cycle}.csv") for cycle in range(cycles)]),
    )
    np.testing.assert_allclose(ours_made[0].frame().iloc[:, 1:], theirs_made[0], rtol=1e-9, atol=1e-9)
    report(f"reduce {cycles} cycle files, 1,480 x 5", ours, "pandas", theirs)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        time_csv(tires(270_000), folder / "tires.csv")
        time_csv(readings(1_567, 590, 0.045), folder / "wide.csv")
        time_csv(readings(15_670, 590, 0.045), folder / "wide.csv")
        time_writing(folder)
        time_workbook(folder / "tires.xlsx")
        time_signals(folder)


if __name__ == "__main__":
    main()
