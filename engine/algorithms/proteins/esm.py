"""The ESM-2 network (Lin et al. 2023, Science 379:1123), run on sequences laid end to end.

transformers loads the weights. The pass through them is spelled out here because on a processor its own spends a
third of the time on temporary arrays, and padding a batch costs more than batching gains.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import EsmForMaskedLM
from transformers.utils import logging

from ... import progress


class Network:
    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        loaded: Any = EsmForMaskedLM.from_pretrained(
            folder, use_safetensors=True, local_files_only=True, output_loading_info=True
        )
        whole, report = loaded
        if any(key.startswith(("esm.encoder", "esm.embeddings.word")) for key in report["missing_keys"]):
            raise ValueError("some of its weights are missing")  # transformers would fill them with random numbers
        self.model = whole.esm.float().eval().requires_grad_(False)
        self.tokens = {token: number for number, token in enumerate((folder / "vocab.txt").read_text().split())}
        self.heads = self.model.config.num_attention_heads
        self.head_size = self.model.config.hidden_size // self.heads
        # The published frequencies are rounded, so the formula for them would give other embeddings.
        self.frequencies = next(values for name, values in self.model.named_buffers() if name.endswith("inv_freq"))
        self.projections = [self._projection(layer.attention.self) for layer in self.model.encoder.layer]

    def _projection(self, attention: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """Queries, keys and values as one weight and bias.

        Rotary positions turn each head's dimensions i and i + half together. Placed side by side, the two are
        one complex number, and the turn is one product.
        """
        order = torch.arange(self.heads * self.head_size).view(self.heads, 2, -1).transpose(1, 2).flatten()
        weight = torch.cat([attention.query.weight[order], attention.key.weight[order], attention.value.weight])
        return weight, torch.cat([attention.query.bias[order], attention.key.bias[order], attention.value.bias])

    def _numbers(self, sequence: str) -> list[int]:
        return [self.tokens.get(token, self.tokens["<unk>"]) for token in ("<cls>", *sequence, "<eos>")]

    @torch.inference_mode()
    def sums(self, sequences: Sequence[str]) -> np.ndarray:
        """For each sequence, the last layer summed over its residues."""
        lengths = [len(sequence) + 2 for sequence in sequences]
        numbers = torch.tensor([number for sequence in sequences for number in self._numbers(sequence)])
        angles = torch.outer(torch.cat([torch.arange(length) for length in lengths]), self.frequencies)
        turns = torch.polar(torch.ones_like(angles), angles)[:, None, None]

        hidden = self.model.embeddings(input_ids=numbers[None], attention_mask=torch.ones(1, len(numbers)))[0]
        for layer, (weight, bias) in zip(self.model.encoder.layer, self.projections, strict=True):
            progress.step()
            projected = functional.linear(layer.attention.LayerNorm(hidden), weight, bias)
            projected = projected.view(len(hidden), 3, self.heads, self.head_size)
            torch.view_as_complex(projected.unflatten(-1, (-1, 2)))[:, :2] *= turns
            attended = torch.cat([_attend(part) for part in projected.split(lengths)])
            hidden += layer.attention.output.dense(attended)
            widened = layer.intermediate.dense(layer.LayerNorm(hidden))
            hidden += layer.output.dense(torch.ops.aten.gelu_(widened))
        hidden = self.model.encoder.emb_layer_norm_after(hidden)
        return np.array([part[1:-1].sum(dim=0).numpy() for part in hidden.split(lengths)])


def _attend(projected: torch.Tensor) -> torch.Tensor:
    """softmax(Q Kᵀ / √d) V within one sequence, from its tokens × (Q, K, V) × heads × d."""
    query, key, value = projected.permute(1, 2, 0, 3).contiguous()[:, None]
    return functional.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)
