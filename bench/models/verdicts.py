"""Compares what dimfuzz says of an architecture with what plain PyTorch shows, and lays out the table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from campaigns import table

from .architectures import Architecture

#: As a share of the largest output. Rounding in float32 stays well below it.
BREAK = 1e-4


@dataclass(frozen=True)
class Finding:
    kind: str
    is_minor: bool
    leads_group: bool
    layer: str
    batch: str
    plain_difference: float


@dataclass(frozen=True)
class Outcome:
    #: The largest differences in the plain survey.
    with_clean_padding: float = 0.0
    with_junk: float = 0.0
    #: Worst first.
    findings: list[Finding] = field(default_factory=list)
    error: str = ""

    def verdict(self) -> str:
        if self.error:
            return "error"
        if not self.findings:
            return "clean"
        return "minor" if all(finding.is_minor for finding in self.findings) else "breaks"

    def problems(self) -> list[str]:
        if self.error:
            return [self.error]
        problems = [
            f"plain PyTorch does not confirm the {each.kind} at {each.batch} ({each.plain_difference:.0e})"
            for each in self.findings
            if each.plain_difference < BREAK
        ]
        if self.with_clean_padding >= BREAK and self.verdict() != "breaks":
            problems.append(f"dimfuzz misses a difference of {self.with_clean_padding:.0e}")
        elif self.with_junk >= BREAK and self.verdict() == "clean":
            problems.append(f"dimfuzz misses a difference of {self.with_junk:.0e} with junk in the padding")
        return problems


def _row(architecture: Architecture, outcome: Outcome) -> list[str]:
    start = [architecture.name, architecture.family.side, outcome.verdict()]
    if not outcome.findings:
        surveyed = "" if outcome.error else f"{max(outcome.with_clean_padding, outcome.with_junk):.0e}"
        return [*start, "", "", surveyed, ""]
    leads = [finding for finding in outcome.findings if finding.leads_group]
    layers = dict.fromkeys(f"`{lead.layer}`" if lead.layer else "not named" for lead in leads)
    return [*start, ", ".join(layers), leads[0].batch, f"{leads[0].plain_difference:.0e}", architecture.cause]


def report(results: Sequence[tuple[Architecture, Outcome]]) -> str:
    """Those with findings come first."""
    head = ["Architecture", "Side", "Verdict", "Layer at fault", "Lengths", "Plain difference", "Cause"]
    rows = [_row(*result) for result in sorted(results, key=lambda result: not result[1].findings)]
    verdicts = [outcome.verdict() for _, outcome in results]
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts)))
    return f"{table(head, rows)}\n\n{len(results)} in all: {counts}."
