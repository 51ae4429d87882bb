"""From the text of `--target` to the models that it names."""

import importlib.machinery
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from .errors import BadInput, in_one_line
from .models import Model


def load(target: str, near: str | None = None) -> dict[str, Model]:
    """Takes `model:FILE`, `model:FILE::NAME` or `hf:NAME_OR_FOLDER`, and returns the models by name.

    A test gives its own file as `near`. FILE may then also be relative to a folder above that one.
    """
    from dimfuzz_model.randomness import reseed

    kind, _, source = target.partition(":")
    if kind == "hf":
        from transformers_install import transformers_folders

        sys.path += map(str, transformers_folders())
        from .pretrained import from_pretrained

        reseed()
        model = from_pretrained(source)
        return {model.name: model}
    if kind != "model":
        raise BadInput(f"'{target}' names no model; give model:FILE or hf:NAME_OR_FOLDER")
    file, _, wanted = source.partition("::")
    reseed()  # so that each process draws the same fresh weights
    folders = [Path(), *(Path(near).absolute().parents if near else ())]
    path = next((folder / file for folder in folders if (folder / file).is_file()), Path(file))
    models = models_in(_import(path))
    if not models:
        raise BadInput(f"{file} has no model; put @dimfuzz.model(...) on a function at its top level")
    if wanted and wanted not in models:
        raise BadInput(f"{file} has no model '{wanted}'; it has {', '.join(models)}")
    return {wanted: models[wanted]} if wanted else models


def file_of(target: str) -> Path | None:
    kind, _, source = target.partition(":")
    return Path(source.partition("::")[0]).absolute() if kind == "model" else None


def models_in(module: ModuleType) -> dict[str, Model]:
    """Each gets the name of the first variable that holds it."""
    models: dict[str, Model] = {}
    for name, value in vars(module).items():
        if isinstance(value, Model) and value not in models.values():
            value.name = name
            models[name] = value
    return models


def _import(file: Path) -> ModuleType:
    """As `python FILE` would, or `python -m` for a file in a package, but not as `__main__`."""
    if file.is_dir():
        raise BadInput(f"{file}: this is a folder; give one Python file")
    if not file.exists():
        raise BadInput(f"{file}: no such file{'; name one model as FILE::NAME' * ('.py:' in file.name)}")
    path = Path(os.path.abspath(file))
    root, name = path.parent, path.stem.replace(".", "_")
    while (root / "__init__.py").exists():
        root, name = root.parent, f"{root.name}.{name}"
    sys.path[:0] = [str(root), os.getcwd()]
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader, origin=str(path)))
    module.__file__ = str(path)
    sys.modules.setdefault(name, module)
    try:
        with _without_compiling():
            loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise BadInput(_why_not_imported(file, path, error)) from error
    return module


@contextmanager
def _without_compiling() -> Iterator[None]:
    """`torch.compile` would hide the layers, and compile anew for each shape and each process."""
    before = os.environ.get("TORCHDYNAMO_DISABLE", "0")
    os.environ["TORCHDYNAMO_DISABLE"] = "1"
    try:
        yield
    finally:
        os.environ["TORCHDYNAMO_DISABLE"] = before


def _why_not_imported(file: Path, path: Path, error: BaseException) -> str:
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == str(path)
    ]
    place = f"{file}:{lines[-1]}" if lines else str(file)
    if isinstance(error, BadInput):
        return f"{place}: {error}"
    words = f"{place}: cannot import the file: {in_one_line(error)}"
    if isinstance(error, ImportError):
        return f"{words}. The interpreter is {sys.executable}; --python chooses another"
    return words
