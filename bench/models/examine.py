"""Fuzzes one architecture, and repeats the findings in plain PyTorch."""

import json
import subprocess
import traceback
import warnings
from pathlib import Path

import transformers
from campaigns import WORKED, Summary, command

from .architectures import Architecture
from .padded_batch import batch_of_case
from .plain import PlainModel
from .tiny import build
from .verdicts import Finding, Outcome


class FuzzError(Exception):
    pass


def _fuzz(architecture: Architecture, out: Path, seconds: float, seed: int) -> Summary:
    """The model stays beside the findings, so that they can be replayed."""
    finished = out / "finished"
    if not finished.exists():
        build(architecture).save_pretrained(out / "model")
        flags = ["--target", f"hf:{out / 'model'}", "--time", seconds, "--seed", seed, "--out", out / "run"]
        done = subprocess.run(command("fuzz", *flags), capture_output=True, text=True, check=False)
        (out / "log.txt").write_text(done.stdout + done.stderr)
        if done.returncode not in WORKED:
            raise FuzzError(f"dimfuzz exits with {done.returncode}: {done.stderr.strip()}")
        finished.touch()
    summary: Summary = json.loads((out / "run/summary.json").read_text())
    return summary


def _repeated(finding: Summary, plain: PlainModel, run: Path) -> Finding:
    batch = batch_of_case((run / finding["case"]).read_text())
    return Finding(
        kind=finding["kind"],
        is_minor=finding["severity"] == "minor",
        leads_group=finding["group"] == finding["id"],
        layer=finding["where"][0].get("module", "") if finding["where"] else "",
        batch=str(batch),
        plain_difference=plain.largest_difference(batch),
    )


def examine(architecture: Architecture, out: Path, seconds: float, seed: int) -> Outcome:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.simplefilter("ignore", UserWarning)
    try:
        summary = _fuzz(architecture, out, seconds, seed)
        plain = PlainModel(architecture, build(architecture))
        findings = [_repeated(finding, plain, out / "run") for finding in summary["findings"]]
        return Outcome(plain.survey(has_junk=False), plain.survey(has_junk=True), findings)
    except FuzzError as error:
        return Outcome(error=str(error))
    except Exception:
        return Outcome(error=traceback.format_exc())
