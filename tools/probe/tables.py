"""assay's tables, read from files and turned into pandas frames."""

import ctypes
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tools.probe import Handle, call


def _text(name: str, *arguments: object) -> str:
    return str((call(name, *arguments, result=ctypes.c_char_p) or b"").decode())


class Table(Handle):
    def _column(self, index: int) -> Any:
        values = np.empty(call("probe_table_rows", self, result=ctypes.c_size_t))
        kind = _text("probe_column_values", self, index, values)
        if kind == "category":
            return [None if code < 0 else _text("probe_column_level", self, index, int(code)) for code in values]
        return pd.to_datetime(np.round(values * 1000), unit="ms") if kind == "time" else values

    def frame(self) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        while name := _text("probe_column_name", self, len(columns)):
            columns[name] = self._column(len(columns))
        return pd.DataFrame(columns)

    def write(self, path: Path) -> None:
        if not call("probe_table_write", self, str(path), result=ctypes.c_bool):
            raise RuntimeError(_text("probe_error_message"))


def read(path: Path) -> Table:
    return Table("probe_table_read", str(path), free="table_free")


def read_with_signals(path: Path, pattern: Path) -> Table:
    return Table("probe_table_with_signals", str(path), str(pattern), free="table_free")
