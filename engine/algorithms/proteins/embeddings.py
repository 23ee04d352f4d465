"""A protein as the mean of a language model's last layer over its residues. Sequences never leave the machine."""

import functools
import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ... import progress
from ...errors import HalflabelError, extra
from . import embedding_cache

SIZES = {
    "8M": "facebook/esm2_t6_8M_UR50D",
    "35M": "facebook/esm2_t12_35M_UR50D",
    "150M": "facebook/esm2_t30_150M_UR50D",
    "650M": "facebook/esm2_t33_650M_UR50D",
}
DEFAULT = SIZES["8M"]
FILES = ("config.json", "vocab.txt", "model.safetensors")
WINDOW = 1022  # the most residues that the model saw at once in training
BATCH = 1024  # residues; larger batches fall out of the processor's cache
_NEEDS = "Describing proteins by ESM"
_OTHERWISE = "Composition, the default, needs no model."


@dataclass(frozen=True)
class LanguageModel:
    name: str  # on the Hugging Face hub, or a folder
    revision: str  # the hub's commit, or a hash of the folder's files
    folder: Path
    width: int


def find_model(name: str = DEFAULT, revision: str | None = None) -> LanguageModel:
    """The model of that size, hub name or folder, downloaded if need be. With `revision`, exactly that one."""
    name = SIZES.get(name.upper(), name)
    local = Path(name).expanduser().is_dir()
    folder = Path(name).expanduser() if local else _download(name, revision)
    try:
        config = json.loads((folder / "config.json").read_text())
        found = _hash_of(folder) if local else folder.name
        is_esm2 = config["model_type"] == "esm" and config.get("position_embedding_type") == "rotary"
        width = int(config["hidden_size"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise HalflabelError(f"{folder} should hold an ESM-2 model's {', '.join(FILES)}. {_OTHERWISE}") from error
    if not is_esm2:
        raise HalflabelError(f"{name} is not an ESM-2 model. Give --model one of {', '.join(SIZES)}, or a folder.")
    if revision not in (None, found):
        raise HalflabelError(f"The model in {name} has changed since the first file was read. Open that one again.")
    return LanguageModel(name, found, folder, width)


def _hash_of(folder: Path) -> str:
    state = hashlib.sha256()
    for name in FILES:
        with (folder / name).open("rb") as file:
            state.update(hashlib.file_digest(file, "sha256").digest())
    return state.hexdigest()[:40]


def _download(name: str, revision: str | None) -> Path:
    """A model that is here already is used as it is, with no request."""
    with extra("esm", _NEEDS):
        import huggingface_hub as hub
        from huggingface_hub import errors, utils
    utils.disable_progress_bars()
    utils.logging.set_verbosity_error()
    try:
        for file in FILES:
            progress.step()
            here = hub.try_to_load_from_cache(name, file, revision=revision)
            folder = Path(here if isinstance(here, str) else hub.hf_hub_download(name, file, revision=revision)).parent
    except progress.Cancelled:
        raise
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise HalflabelError(
            f"There is no model or folder called {name}. Give --model one of {', '.join(SIZES)}, or a folder."
        ) from error
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise HalflabelError(
            f"The model {name} could not be downloaded from huggingface.co. Check the connection, or fetch its "
            f"{', '.join(FILES)} elsewhere and give their folder with --model. {_OTHERWISE}"
        ) from error
    return folder


@functools.lru_cache(maxsize=1)
def _network(model: LanguageModel) -> Any:
    with extra("esm", _NEEDS):
        from safetensors import SafetensorError

        from .esm import Network
    try:
        return Network(model.folder)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise HalflabelError(
            f"The model in {model.folder} is damaged. Fetch it again: if it is in Hugging Face's cache, delete "
            f"its models--* folder there. {_OTHERWISE}"
        ) from error


def windows(sequence: str) -> list[str]:
    """The sequence in the fewest equal stretches that the model can take, so that every residue counts."""
    count = math.ceil(len(sequence) / WINDOW)
    return [sequence[len(sequence) * i // count : len(sequence) * (i + 1) // count] for i in range(count)]


def _batches(sequences: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for sequence in sorted(sequences, key=len):
        if batch and sum(map(len, batch)) + len(sequence) > BATCH:
            yield batch
            batch = []
        batch.append(sequence)
    if batch:
        yield batch


def compute(sequences: Sequence[str], model: LanguageModel) -> Iterator[dict[str, np.ndarray]]:
    """The embeddings by sequence, a batch at a time."""
    done, total = 0, sum(map(len, sequences))
    for batch in _batches(sequences):
        network = _network(model)
        if len(batch[0]) > WINDOW:  # it is alone in its batch
            sums = np.sum([network.sums([window]) for window in windows(batch[0])], axis=0)
        else:
            sums = network.sums(batch)
        yield {sequence: row / len(sequence) for sequence, row in zip(batch, sums, strict=True)}
        done += sum(map(len, batch))
        progress.step(done / total)


def embed(sequences: Sequence[str], model: LanguageModel) -> np.ndarray:
    """A row per sequence. Each batch goes to the disk cache at once, so a cancel loses nothing."""
    distinct = list(dict.fromkeys(sequences))
    found = embedding_cache.read(model.revision, distinct)
    with progress.part(0, 1):  # the bar starts again, since all before was quick
        for batch in compute([sequence for sequence in distinct if sequence not in found], model):
            embedding_cache.write(model.revision, batch)
            found |= batch
    return np.array([found[sequence] for sequence in sequences], dtype=float).reshape(-1, model.width)
