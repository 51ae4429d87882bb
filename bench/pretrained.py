"""Runs `hf:` on real weights, which it downloads. It fails if a verdict is not the known one."""

import tempfile
import time
from pathlib import Path

from campaigns import campaign, table

SECONDS = 30
#: The layer at fault, or "" for a model that keeps the law.
MODELS = {
    "distilbert/distilbert-base-uncased": "",
    "facebook/wav2vec2-base-960h": "wav2vec2.feature_extractor.conv_layers.0.layer_norm",
}


def main() -> None:
    rows, surprises = [], []
    for name, wanted in MODELS.items():
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as out:
            summary = campaign(Path(out), "--target", f"hf:{name}", "--time", SECONDS, "--seed", 1)
        leads = [finding for finding in summary["findings"] if finding["id"] == finding["group"]]
        layers = ", ".join(lead["where"][0]["module"] for lead in leads)
        rows.append([name, layers or "none", summary["steps_checked"], round(time.monotonic() - start)])
        surprises += [name] if layers != wanted else []
    print(table(["Model", "Layer at fault", "Batches", "Seconds in all"], rows))
    if surprises:
        raise SystemExit(f"Another verdict than the known one: {', '.join(surprises)}")


if __name__ == "__main__":
    main()
