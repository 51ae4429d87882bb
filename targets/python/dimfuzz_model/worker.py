"""The worker for `model:` and `hf:` targets."""

import contextlib
import hashlib
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from dimfuzz_worker.channel import Channel
from dimfuzz_worker.debugger import Ask
from dimfuzz_worker.inspection import Inspection
from dimfuzz_worker.server import PROTOCOL
from dimfuzz_worker.supervisor import CannotGoOn, run_cases, supervise
from dimfuzz_worker.torch_device import prepare_device

from dimfuzz.errors import BadInput, in_one_line
from dimfuzz.inputs import Sequences, sequences
from dimfuzz.loading import file_of, load

from .breach import Breach
from .check import Checker, Undecided
from .isolation import can_fork
from .places import is_raised_by_model, places_of
from .survey import Survey, survey
from .time_limit import stop_clock, with_time_limit

Json = dict[str, Any]


def serve_models(target: str, channel: Channel) -> None:
    if channel.receive() is None:
        return
    prepare_device()
    try:
        models = load(target)
    except BadInput as error:
        return channel.send("bad_input", str(error))
    torch.set_num_threads(1)  # a fork would wait for threads that it does not have
    surveys = {name: survey(model) for name, model in models.items()}
    file = file_of(target)
    folder = file.parent if file else Path(sys.modules["transformers"].__path__[0])
    welcome: Json = {
        "protocol": PROTOCOL,
        "library": "model" if file else "transformers",
        "version": _digest_of_imports(folder) if file else sys.modules["transformers"].__version__,
        "ops": {},
        "refusals": [],
        "models": [_describe(name, surveys[name], model.notes) for name, model in models.items()],
        "torch": str(torch.__version__),
        "source_folder": str(folder),
        "can_inspect": True,
        "forks": can_fork(),
    }
    channel.send("welcome", welcome)
    if can_fork():
        supervise(channel, lambda announce, ask: _Runner(surveys, folder, announce, ask))
    else:
        run_cases(channel, _Runner(surveys, folder, channel.announce, channel.ask))


def _digest_of_imports(folder: Path) -> str:
    """Changes with any edit of the user's own code that the model's file has imported."""
    files = {
        Path(file)
        for module in list(sys.modules.values())
        if (file := getattr(module, "__dict__", {}).get("__file__"))
    }
    own = [
        file
        for file in files
        if file.is_relative_to(folder) and "site-packages" not in file.parts and file.is_file()
    ]
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(own))).hexdigest()[:8]


def _describe(name: str, survey: Survey, notes: tuple[str, ...]) -> Json:
    inputs = [
        {
            "min_length": each.min_length,
            "max_length": each.max_length,
            "causal": each.is_causal,
            "nan_padding": each.takes_nan,
        }
        for each in (survey.model.inputs if survey.model else ())
    ]
    return {
        "name": name,
        "inputs": inputs,
        "gradient": survey.has_gradient,
        "spare_width": survey.takes_spare_width,
        "frames_per_batch": survey.frames_per_batch,
        "complaints": [f"The model {name} {words}." for words in survey.complaints],
        "notes": [*notes, *(f"The model {name} {words}." for words in survey.notes)],
    }


class _Runner:
    def __init__(
        self, surveys: dict[str, Survey], folder: Path, announce: Callable[[int], None], ask: Ask
    ) -> None:
        self._surveys = surveys
        self._checkers = {
            name: Checker(with_time_limit(each.model, each.seconds), each.raises_after_others)
            for name, each in surveys.items()
            if each.model
        }
        self._folder = folder
        self._announce = announce
        self._ask = ask

    def run(self, request: Json) -> Json:
        inspection = Inspection(request["inspect"], self._folder, self._ask) if "inspect" in request else None
        names: dict[str, Sequences] = {}
        outcomes: list[Json] = []
        with inspection.around_case(lambda: len(outcomes)) if inspection else contextlib.nullcontext():
            for index, step in enumerate(request["steps"]):
                self._announce(index)
                if step["op"] == "sequences":
                    names[step["results"][0]] = sequences(*step["args"], **step["kwargs"])
                    outcomes.append({"returned": {"results": [{"opaque": {}}]}})
                elif step["op"] == "model":
                    outcomes.append(self._check(index, step, names, inspection))
                else:
                    outcomes.append({"unsupported": "the target has only models"})
        stop_clock()
        return {"steps": outcomes, "dims": []}

    def reset(self) -> None:
        """What a model remembers is under test."""

    def _check(
        self, index: int, step: Json, names: dict[str, Sequences], inspection: Inspection | None
    ) -> Json:
        name, *terms = step["args"]
        inputs = [names[term["name"]] for term in terms]
        gradient = step["kwargs"].get("gradient", False)
        survey = self._surveys.get(name)
        if survey is None or survey.model is None:
            return {"unsupported": f"the model {name} {survey.complaints[0] if survey else 'is missing'}"}
        has_spare_width = any(drawn.width > max(drawn.lengths) for drawn in inputs)
        if has_spare_width and not survey.takes_spare_width:
            return {"unsupported": f"{name} takes no padding past the longest sequence"}
        if gradient and not survey.has_gradient:
            return {"unsupported": f"{name} has no gradient"}
        try:
            if inspection:
                inspection.before_call(index)
            # A debugger may take any time.
            checker = (
                Checker(survey.model, survey.raises_after_others) if inspection else self._checkers[name]
            )
            outcome = checker.check(inputs, gradient)
        except Undecided as undecided:
            return {"unsupported": str(undecided)}
        except Exception as error:
            if inspection:
                inspection.after_exception(index, error)
            if not is_raised_by_model(error):
                raise CannotGoOn(f"cannot compare the results of {name}: {in_one_line(error)}") from error
            places = places_of(error, survey.model)
            raised = {"type": type(error).__name__, "function": places[0].function, "message": str(error)}
            return {"raised": raised | {"traceback": places}}
        if outcome.breach and has_spare_width and survey.refuses_spare_width:
            # The exception is the finding. A batch may escape it by luck, as when its mask is broadcast.
            return {
                "unsupported": f"{name} raises on other batches that are padded past the longest sequence"
            }
        check: Json = {"elements": outcome.elements, "elements_unspecified": outcome.elements_unspecified}
        if outcome.breach:
            check["breach"] = _breach_json(outcome.breach)
        return {"returned": {"results": [], "model_check": check}}


def _breach_json(breach: Breach) -> Json:
    def profile(differences: list[tuple[str, float]]) -> list[object]:
        return [(at, size if math.isfinite(size) else {"float": "inf"}) for at, size in differences]

    return {
        "check": breach.check,
        "detail": breach.detail,
        "layers": breach.blame.layers,
        "calls_before": breach.blame.calls_before,
        "by_frame": profile(breach.by_frame),
        "by_layer": profile(breach.blame.by_layer),
    }
