"""Train the network that reads scanned lines, on a GPU if there is one.

usage: python -m training.train DATA --steps N [--batch N] [--fresh N] [--workers N] [--peak-rate R] [--pause-after M]

Writes DATA/network.npz and DATA/checkpoint.pt, and goes on from that checkpoint if there is one. The weights in the
package stay as they are until you run `python -m training.ship DATA`.
"""

import argparse
import copy
import math
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from portal_extract.extraction.workers import cores
from portal_extract.readers.ocr.network import ALPHABET, HEIGHT, CharacterKind
from training import vocabulary
from training.batches import Lines, batches
from training.export import DILATIONS, STRIDES
from training.faces import Faces

SEED = 0
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CHANNELS = 192
PEAK_RATE, WARM_UP_STEPS, DECAY_SHARE, WEIGHT_DECAY = 2e-3, 300, 0.7, 0.05
KIND_WEIGHT = 0.4  # the characters matter more than the kinds of print
STRAY_WEIGHT = 0.5
ILLEGIBLE_LOSS = 30
SAVE_SECONDS = 60


def product(features, linear):
    """Matrix products in bfloat16 are over twice as fast on CPUs that have it. Convolutions are not."""
    return functional.linear(features.bfloat16(), linear.weight.bfloat16()).float()


def convolution(inputs, outputs, kernel, stride):
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Windows(torch.autograd.Function):
    """Each position beside its two neighbours at some distance. Autograd's own slices copy far more."""

    @staticmethod
    def forward(context, features, step):
        windows = features.new_zeros(*features.shape[:2], 3, CHANNELS, dtype=torch.bfloat16)
        context.step, context.shape = step, windows.shape
        windows[:, :, 1] = features
        windows[:, step:, 0], windows[:, :-step, 2] = windows[:, :-step, 1], windows[:, step:, 1]
        return windows.view(-1, 3 * CHANNELS)

    @staticmethod
    def backward(context, gradient):
        gradient, step = gradient.view(context.shape), context.step
        total = gradient[:, :, 1].float()
        total[:, :-step] += gradient[:, step:, 0]
        total[:, step:] += gradient[:, :-step, 2]
        return total, None


class Context(nn.Module):
    """A dilated convolution along the line, written as a matrix product."""

    def __init__(self, step):
        super().__init__()
        self.step, self.mix, self.norm = step, nn.Linear(3 * CHANNELS, CHANNELS, bias=False), nn.BatchNorm1d(CHANNELS)

    def forward(self, features):
        return features + self.norm(product(Windows.apply(features, self.step), self.mix)).relu_().view_as(features)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.shapes = nn.Sequential(
            convolution(1, 16, 5, STRIDES[0]), convolution(16, 48, 3, STRIDES[1]), convolution(48, 80, 3, STRIDES[2])
        )
        self.column, self.norm = nn.Linear(HEIGHT // 8 * 80, CHANNELS, bias=False), nn.BatchNorm1d(CHANNELS)
        self.context = nn.Sequential(*map(Context, DILATIONS))
        self.answer = nn.Linear(CHANNELS, 2 * (len(ALPHABET) + len(CharacterKind)))

    def forward(self, images):
        with torch.autocast("cuda", torch.bfloat16, enabled=images.is_cuda):
            columns = self.shapes(images).permute(0, 3, 2, 1).flatten(2).flatten(0, 1)
        features = self.norm(product(columns, self.column)).relu_().view(len(images), -1, CHANNELS)
        scores = product(self.context(features), self.answer) + self.answer.bias
        return scores.view(len(images), -1, len(ALPHABET) + len(CharacterKind)).split(len(ALPHABET), 2)

    @torch.no_grad()
    def export(self, path):
        """Write the weights as `export.py` wants them: each batch norm folded into its kernel, and in bytes."""
        kernels = [(layer.weight.permute(2, 3, 1, 0), norm) for layer, norm, _ in self.shapes]
        kernels.append((self.column.weight.T.reshape(HEIGHT // 8, 1, -1, CHANNELS), self.norm))
        kernels += [(block.mix.weight.T.reshape(1, 3, CHANNELS, CHANNELS), block.norm) for block in self.context]
        arrays = []
        for kernel, norm in kernels:
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            arrays += as_bytes(kernel * gain, norm.bias - norm.running_mean * gain)
        np.savez(path, *arrays, *as_bytes(self.answer.weight.T, self.answer.bias))


def as_bytes(kernel, bias):
    kernel, bias = kernel.cpu(), bias.cpu()
    scale = kernel.abs().flatten(0, -2).amax(0).clamp(min=1e-9) / 127
    return [(kernel / scale).round().to(torch.int8).contiguous().numpy(), scale.numpy(), bias.detach().numpy()]


def losses(network: Network, lines: Lines) -> tuple[torch.Tensor, torch.Tensor]:
    """One for the characters, and one for where they and the kinds of print lie."""
    characters, found = network(lines.images[:, None] / 255)
    odds = characters.log_softmax(2).transpose(0, 1)
    frames, lengths = torch.full_like(lines.lengths, len(odds)), lines.lengths.clamp(min=0)
    each = functional.ctc_loss(odds, lines.labels.long(), frames, lengths, reduction="none", zero_infinity=True)
    each = each * (lines.lengths >= 0).to(DEVICE, non_blocking=True)  # a line on its head has only kinds to learn
    # A line that is spoilt past reading teaches little and has the largest gradient, so it counts for less.
    reading = (each / (1 + each.detach() / ILLEGIBLE_LOSS)).sum()
    # As a sum of the picked odds: on a GPU, cross_entropy takes its mean with very few threads.
    sorting = -found.log_softmax(2).gather(2, lines.kinds.long()[..., None]).mean()
    # CTC does not mind where a character is given, and may settle on a letter's width beside its ink. The reader does
    # mind, so the frames between words must give only the blank or the space, which come first in the alphabet.
    stray = -(odds[..., :2].logsumexp(2).T * (lines.kinds == CharacterKind.SPACE)).sum()
    count = int(lengths.sum())
    return reading / count, KIND_WEIGHT * sorting + STRAY_WEIGHT * stray / count


class Muon(torch.optim.Optimizer):
    """Momentum made orthogonal, which learns in far fewer steps than Adam."""

    @torch.no_grad()
    def step(self):
        group = self.param_groups[0]
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights)).lerp_(weights.grad, 0.06)
            update = momentum.lerp(weights.grad, 0.06).flatten(1)
            update = (update / (update.norm() + 1e-9)).bfloat16()
            for _ in range(4):
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            weights.mul_(1 - WEIGHT_DECAY * group["lr"])
            weights.sub_(update.float().view(weights.shape), alpha=group["lr"] * 0.2 * update.shape[1] ** 0.5)


def train(folder: Path, steps: int, batch: int, fresh: int, workers: int, peak_rate: float, pause_after: float) -> None:
    started = saved = time.monotonic()
    network = Network().to(DEVICE, memory_format=torch.channels_last)
    average = copy.deepcopy(network)  # of the recent weights, which reads better than the last ones
    _, *matrices, _ = (weights for weights in network.parameters() if weights.ndim > 1)
    others = [weights for weights in network.parameters() if all(weights is not matrix for matrix in matrices)]
    optimisers = [Muon(matrices, {}), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01)]
    parts, done = [network, average, *optimisers], 0
    if (checkpoint := folder / "checkpoint.pt").exists():
        done, states = torch.load(checkpoint, map_location="cpu")
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    means, latest = (
        [values for values in model.state_dict().values() if values.is_floating_point()] for model in (average, network)
    )
    source = batches(Faces(folder, vocabulary.load(folder)), batch, fresh, workers, (SEED, done), DEVICE)
    recent = []
    for step, lines in zip(range(done + 1, steps + 1), source, strict=False):
        reading, placing = losses(network, lines)
        network.zero_grad()
        (reading + placing).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        rate = peak_rate * min(step / WARM_UP_STEPS, 1, (1.005 - step / steps) / DECAY_SHARE)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        if step % 16 == 0:
            for mean, now in zip(means, latest, strict=True):
                mean.lerp_(now, max(0.04, 80 / (step + 64)))
        recent.append(reading.detach())
        minutes = (time.monotonic() - started) / 60
        is_last = step == steps or minutes > pause_after
        if is_last or time.monotonic() - saved > SAVE_SECONDS:
            print(f"step {step}: loss {torch.stack(recent).mean():.4f} a character, {minutes:.1f} minutes", flush=True)
            torch.save((step, [part.state_dict() for part in parts]), checkpoint)
            average.export(folder / "network.npz")
            recent, saved = [], time.monotonic()
        if is_last:
            break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--batch", type=int, default=512, help="lines in each step")
    parser.add_argument("--fresh", type=int, default=80, help="new lines for each step; the others are used again")
    parser.add_argument("--workers", type=int, default=max(cores() - 2, 1), help="processes that make lines")
    parser.add_argument("--peak-rate", type=float, default=PEAK_RATE)
    parser.add_argument("--pause-after", type=float, default=math.inf, help="save and stop after so many minutes")
    arguments = parser.parse_args()
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    train(**vars(arguments))


if __name__ == "__main__":
    main()
