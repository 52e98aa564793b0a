"""One line of the doctor's report."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    step: str
    status: Literal["ok", "warning", "failed"]
    detail: str
