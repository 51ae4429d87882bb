"""Loads a model of Hugging Face Transformers for `hf:`, and runs no code that comes with it."""

import inspect
import os
import pickle
import sys
from pathlib import Path
from typing import Any

import torch
from dimfuzz_model.isolation import Failed, in_isolation

from .errors import BadInput, in_one_line
from .inputs import Batch, Input, Side, floats, tokens
from .models import Model
from .weights import randomize

#: Any other name may stand for a kernel that Transformers would download and run.
BUILT_IN_ATTENTION = ("eager", "sdpa")
INPUT_NAMES = ("input_ids", "input_values", "input_features")
#: The endings of the names of results. The other outputs are caches, losses and a router's scores.
RESULTS = ("logits", "last_hidden_state", "pooler_output", "embeds", "embeddings")
FEATURE_SIZES = ("feature_projection_input_dim", "input_feat_per_channel", "num_mel_bins")
ANY_LIMITS = ("max_position_embeddings", "max_seq_len", "context_length")
ENCODER_LIMITS = ("max_encoder_position_embeddings", *ANY_LIMITS)
DECODER_LIMITS = (
    "max_target_positions",
    "max_decoder_position_embeddings",
    "max_text_positions",
    *ANY_LIMITS,
)
#: Lengths that nearly every model takes.
TRIAL_TOKENS, TRIAL_FRAMES, TRIAL_SAMPLES = 16, 200, 8000


def from_pretrained(name: str) -> Model:
    transformers = _import_transformers()
    notes: list[str] = []
    try:
        net = _load(transformers, name, notes).to(os.environ.get("DIMFUZZ_DEVICE", "cpu")).eval()
        call = _Call(transformers, net)
    except BadInput:
        raise
    except pickle.UnpicklingError as error:
        raise BadInput(f"the checkpoint of {name} is damaged or holds code, which hf: never runs") from error
    except Exception as error:
        raise BadInput(f"cannot load {name}: {in_one_line(error)}") from error

    if net.base_model is not net and (failure := call.failure()):
        # Some heads need more than a sequence, such as several choices or a closing token.
        bare = _Call(transformers, net.base_model)
        if not bare.failure():
            notes.append(f"{type(net).__name__} is checked without its head, with which it fails: {failure}")
            call = bare
    if call.input_name == "input_ids" and call.accepted.keys() & {"pixel_values", *INPUT_NAMES[1:]}:
        notes.append(
            f"{type(call.net).__name__} gets text alone, so its parts for images or sound are not checked"
        )
    if "attention_mask" not in call.accepted:
        notes.append(f"{type(call.net).__name__} takes no attention_mask")
    return Model(
        call,
        call.inputs,
        net.config.model_type,
        finds_lengths=True,
        roots=(call.net,),
        notes=tuple(f"{note}." for note in notes),
    )


def _import_transformers() -> Any:
    # Every download of a kernel goes through the package `kernels`, also those that ignore the variable.
    sys.modules["kernels"] = None  # type: ignore[assignment]
    os.environ["USE_HUB_KERNELS"] = "NO"
    # Or loading a pickled checkpoint asks the Hub to open a pull request that converts it.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    try:
        import transformers
    except ImportError as error:
        raise BadInput(f"cannot import transformers: {in_one_line(error)}") from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def _config(transformers: Any, name: str) -> Any:
    path = Path(name)
    if path.is_file():
        raise BadInput(f"{name} is a file; give the folder that holds config.json")
    if not path.exists() and (name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise BadInput(f"there is no folder {name}")
    if transformers.utils.find_adapter_config_file(name):
        raise BadInput(f"{name} is an adapter, which may load other code; merge it into its base model first")
    if path.is_dir() and not (path / "config.json").is_file():
        raise BadInput(f"{name} has no config.json")

    settings, _ = transformers.PreTrainedConfig.get_config_dict(name)
    is_built_in = settings.get("model_type") in transformers.CONFIG_MAPPING and all(
        hasattr(transformers, class_name) for class_name in settings.get("architectures") or ()
    )
    if settings.get("auto_map") and not is_built_in:
        raise BadInput(
            f"{name} needs code of its own, which hf: never runs; load it yourself in a model:FILE"
        )
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    if any(
        getattr(part, "quantization_config", None) for part in (config, config.get_text_config(decoder=True))
    ):
        raise BadInput(f"{name} is quantized, and so may load other code; load it yourself in a model:FILE")
    attention = config._attn_implementation
    config._attn_implementation = attention if attention in BUILT_IN_ATTENTION else None
    config._experts_implementation = None
    return config


def _model_class(transformers: Any, config: Any) -> Any:
    for class_name in config.architectures or ():
        named = getattr(transformers, class_name, None)
        if isinstance(named, type) and issubclass(named, transformers.PreTrainedModel):
            return named
    if type(config) not in transformers.MODEL_MAPPING:
        raise BadInput(f"config.json must name a class for {config.model_type} under 'architectures'")
    bare = transformers.MODEL_MAPPING[type(config)]
    return bare[0] if isinstance(bare, tuple) else bare


def _load(transformers: Any, name: str, notes: list[str]) -> Any:
    config = _config(transformers, name)
    net_class = _model_class(transformers, config)
    if net_class.main_input_name not in INPUT_NAMES and config.model_type != "speech-encoder-decoder":
        raise BadInput(f"{name} takes {net_class.main_input_name}, and hf: gives only text or speech")
    if getattr(config, "auto_map", None):
        notes.append(
            f"{name} comes with code, which is not run; Transformers' own {net_class.__name__} is checked"
        )

    torch.manual_seed(0)
    folder = Path(name)
    if folder.is_dir() and not any(file.suffix in (".safetensors", ".bin") for file in folder.iterdir()):
        notes.append(f"{name} has no PyTorch weights, so the model gets random ones")
        return randomize(net_class._from_config(config, dtype=torch.float32))
    net, loaded = net_class.from_pretrained(
        name,
        config=config,
        dtype=torch.float32,
        weights_only=True,
        ignore_mismatched_sizes=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if misfits := sorted(key for key, *_ in loaded["mismatched_keys"]):
        raise BadInput(
            f"the weights of {name} do not have the sizes that its config states, such as {misfits[0]}"
        )
    if missing := sorted(loaded["missing_keys"]):
        notes.append(
            f"{name} lacks {len(missing)} of the weights, such as {missing[0]}; they get initial values"
        )
    return net


def _setting(configs: list[Any], *keys: str) -> Any:
    """The first that is set."""
    values = (getattr(config, key, None) for config in configs for key in keys)
    return next((value for value in values if value is not None), None)


def _speech(configs: list[Any], input_name: str) -> Input:
    config = configs[0]
    if config.model_type == "whisper":
        frames = 2 * config.max_source_positions
        return floats(config.num_mel_bins, min_length=frames, max_length=frames)
    if config.model_type == "audio-spectrogram-transformer":
        return floats(config.num_mel_bins, min_length=config.max_length, max_length=config.max_length)
    if input_name == "input_values":
        return floats()
    if (size := _setting(configs, *FEATURE_SIZES)) is None:
        raise BadInput(
            f"{config.model_type} states no size of its features; load it yourself in a model:FILE"
        )
    return floats(size)


def _is_decoder_only(transformers: Any, net: Any) -> bool:
    # BERT and its kin are listed as causal too, but are so only if the config says it.
    if type(net.config) in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        return bool(getattr(net.config, "is_decoder", False))
    return bool(net.can_generate()) or type(net.config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING


def _tokens(configs: list[Any], limits: tuple[str, ...], side: Side) -> Input:
    size = _setting(configs, "vocab_size", "num_hash_buckets")
    if not isinstance(size, int):
        raise BadInput(f"{configs[0].model_type} states no vocab_size; load it yourself in a model:FILE")

    # Without a pad token, the documentation says to name the closing token as one.
    named = (_setting(configs, key) for key in ("pad_token_id", "eos_token_id"))
    pad = next((token for token in named if isinstance(token, int) and 0 <= token < size), 0)
    if _setting(configs, "pad_token_id") is None:
        configs[0].pad_token_id = pad

    limit = _setting(configs, *limits)
    grows = (_setting(configs, "rope_parameters") or {}).get("rope_type") == "dynamic"
    is_limited = isinstance(limit, int) and limit > 0 and not grows
    return tokens(size, max_length=limit if is_limited else None, pad=pad, side=side)


def _trial_batch(declared: Input, device: Any) -> Batch:
    if declared.vocab_size:
        length = min(TRIAL_TOKENS, declared.max_length or TRIAL_TOKENS)
        data = torch.full((1, length), declared.vocab_size // 2, device=device)
    else:
        length = declared.max_length or (TRIAL_FRAMES if declared.feature_shape else TRIAL_SAMPLES)
        data = torch.zeros(1, length, *declared.feature_shape, device=device)
    return Batch(data, torch.tensor([length]), torch.ones(1, length, dtype=torch.bool, device=device))


class _Call:
    """Calls a model as the documentation of Transformers tells its users to."""

    def __init__(self, transformers: Any, net: Any) -> None:
        self.net = net
        self.accepted = inspect.signature(net.forward).parameters
        has_decoder_input = "decoder_input_ids" in self.accepted

        # A composite model keeps its settings in its parts.
        text_config = net.config.get_text_config(decoder=True)
        parts = (getattr(net.config, key, None) for key in ("encoder", "encoder_config"))
        configs = [*filter(None, parts), net.config, text_config]
        self.has_time_last = configs[0].model_type == "whisper"

        self.input_name = (net if net.main_input_name in INPUT_NAMES else net.encoder).main_input_name
        if self.input_name != "input_ids":
            first = _speech(configs, self.input_name)
        elif has_decoder_input or not _is_decoder_only(transformers, net):
            first = _tokens(configs, ENCODER_LIMITS, "right")
        else:
            first = _tokens([text_config, net.config], ANY_LIMITS, "left")
        second = [_tokens([text_config, net.config], DECODER_LIMITS, "right")] if has_decoder_input else []
        self.inputs = (first, *second)

    def __call__(self, first: Batch, second: Batch | None = None) -> dict[str, torch.Tensor]:
        options = {"attention_mask": first.mask.long(), "use_cache": False}
        if self.inputs[0].side == "left":
            options["position_ids"] = (first.mask.cumsum(1) - 1).masked_fill(~first.mask, 0)
        if second:
            options |= {"decoder_input_ids": second.data, "decoder_attention_mask": second.mask.long()}
        outputs = self.net(
            **{self.net.main_input_name: first.data.transpose(1, 2) if self.has_time_last else first.data},
            **{key: value for key, value in options.items() if key in self.accepted},
            return_dict=True,
        )
        return {
            key: value
            for key, value in outputs.items()
            if key.endswith(RESULTS) and "router" not in key and isinstance(value, torch.Tensor)
        }

    def failure(self) -> str | None:
        """What goes wrong in a call on one sequence. The call must leave no trace, as it does in BigBird."""
        batches = [_trial_batch(declared, self.net.device) for declared in self.inputs]
        try:
            has_results = in_isolation(torch.no_grad()(lambda: bool(self(*batches))))
        except Failed as failure:
            return str(failure)
        return None if has_results else "it returns no logits or hidden states"
