"""The published trace schema. Reads a list of traces on standard input, and prints it back once it is valid."""

import sys
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt, TypeAdapter, model_validator


class Exact(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Hop(Exact):
    hop_id: int
    hypothesis: str
    evidence: str
    status: Literal["SUCCESS", "FAILED", "INCONCLUSIVE"]


class Trace(Exact):
    task: str
    hops: list[Hop]
    final_solution: str | None = None
    total_tokens_consumed: PositiveInt

    @model_validator(mode="after")
    def counts_from_one(self) -> "Trace":
        if [hop.hop_id for hop in self.hops] != list(range(1, len(self.hops) + 1)):
            raise ValueError("hop_id must count from 1 with no gaps")
        return self


traces = TypeAdapter(list[Trace])
sys.stdout.buffer.write(traces.dump_json(traces.validate_json(sys.stdin.buffer.read())))
