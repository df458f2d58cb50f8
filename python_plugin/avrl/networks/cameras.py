"""Encoders for cameras. Pixels arrive as [batch, channels, height, width], from 0 to 255, as bytes or floats."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from avrl.networks.layers import SensorEncoder, averages, dense, orthogonal
from avrl.networks.vectors import VectorEncoder

_GREY, _CONTRAST = 128, 64  # centred pixels learn faster
_BLOCK = 4

# Filters, kernel and stride of ML-Agents' `vis_encode_type`s. `simple` is the paper's.
_CONVOLUTIONS = {
    "simple": [(16, 8, 4), (32, 4, 2)],
    "nature_cnn": [(32, 8, 4), (64, 4, 2), (64, 3, 1)],
    "match3": [(35, 3, 1), (144, 3, 1)],
    "fully_connected": [],
}


def cpu_has_bf16() -> bool:
    """Without these instructions bf16 is emulated, and slower than fp32."""
    return torch.cpu._is_avx512_bf16_supported()


class ConvolutionalEncoder(SensorEncoder):
    """Convolutions, then a dense layer. A convolution that a small camera has no room for is left out."""

    def __init__(self, shape: tuple[int, ...], units: int, kind: str, bf16: bool) -> None:
        super().__init__()
        self.size, self.bf16 = units, bf16
        layers = _residual_stages(shape[0]) if kind == "resnet" else _convolutions(shape, _CONVOLUTIONS[kind])
        #: Whether frames are stored as 4x4 blocks.
        self.packs = bool(layers) and isinstance(layers[0], _BlockConvolution)
        self.convolutions = nn.Sequential(*([] if self.packs else [_Centre()]), *layers)
        self.dense = orthogonal(nn.Linear(self.convolutions(torch.zeros(1, *shape)).numel(), units))
        self.norm = nn.LayerNorm(units)

    def prepare(self, observation: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """Puts channels last, which is how the CPU's convolutions want them."""
        return _to_blocks(observation) if self.packs else observation.permute(0, 2, 3, 1), memory

    def forward(self, frames: Tensor) -> Tensor:
        bf16 = self.bf16 and frames.device.type == "cpu"
        with torch.autocast("cpu", enabled=bf16, cache_enabled=False):  # threads would share its cache
            maps = self.convolutions(frames.to(torch.bfloat16 if bf16 else torch.float32).permute(0, 3, 1, 2))
            hidden = self.dense(maps.permute(0, 2, 3, 1).flatten(1))
        return functional.silu(self.norm(hidden.float()))


class GridEncoder(SensorEncoder):
    """The mean colour of each cell of a coarse grid, standardised, through a dense layer."""

    rows: Tensor
    columns: Tensor

    def __init__(self, shape: tuple[int, ...], units: int, grid: list[int]) -> None:
        super().__init__()
        self.size = units
        self.register_buffer("rows", averages(shape[1], grid[0]) / _CONTRAST, persistent=False)
        self.register_buffer("columns", averages(shape[2], grid[1]).T.contiguous(), persistent=False)
        self.standardise = VectorEncoder((shape[0], len(self.rows), self.columns.shape[1]), normalize=True)
        self.dense = dense(self.standardise.size, units)
        self.dense.insert(1, nn.LayerNorm(units))

    def prepare(self, observation: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        return (self.rows @ observation.float() @ self.columns).flatten(1) - _GREY / _CONTRAST, memory

    def forward(self, cells: Tensor) -> Tensor:
        return self.dense(self.standardise(cells))

    def absorb(self, inputs: Tensor) -> None:
        self.standardise.absorb(inputs)


class _Centre(nn.Module):
    def forward(self, frames: Tensor) -> Tensor:
        return (frames - _GREY) / _CONTRAST


class _BlockConvolution(nn.Conv2d):
    """8x8 with stride 4. On 4x4 blocks that is a 2x2 convolution of 16 times the channels, which runs much faster."""

    def forward(self, frames: Tensor) -> Tensor:
        weight = self.weight / _CONTRAST  # centring the weights spares a pass over the frames
        bias = self.bias - _GREY * weight.sum(dim=(1, 2, 3))
        if frames.shape[1] == self.in_channels:
            return functional.conv2d(frames, weight, bias, self.stride)
        return functional.conv2d(frames, functional.pixel_unshuffle(weight, _BLOCK), bias)


def _to_blocks(frames: Tensor) -> Tensor:
    """[batch, height / 4, width / 4, channels * 16]. The convolution never reaches the pixels that are left over."""
    batch, channels, height, width = frames.shape
    rows, columns = height // _BLOCK, width // _BLOCK
    whole = frames[:, :, : rows * _BLOCK, : columns * _BLOCK].contiguous()
    if frames.dtype == torch.uint8:
        whole = whole.view(torch.int32)  # moves four pixels at a time
    blocks = whole.view(batch, channels, rows, _BLOCK, columns, -1).permute(0, 2, 4, 1, 3, 5)
    return blocks.reshape(batch, rows, columns, -1).contiguous().view(frames.dtype)


def _convolutions(shape: tuple[int, ...], plan: list[tuple[int, int, int]]) -> list[nn.Module]:
    layers: list[nn.Module] = []
    channels, side = shape[0], min(shape[1:])
    for filters, kernel, stride in plan:
        if kernel <= side:
            kind = _BlockConvolution if stride == _BLOCK else nn.Conv2d
            layers += [orthogonal(kind(channels, filters, kernel, stride)), nn.ReLU(inplace=True)]
            channels, side = filters, (side - kernel) // stride + 1
    return layers


class _Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


def _residual_stages(channels: int) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for filters in (16, 32, 32):
        layers += [nn.Conv2d(channels, filters, 3, padding=1), nn.MaxPool2d(3, 2, padding=1)]
        for _ in range(2):
            first, second = (nn.Conv2d(filters, filters, 3, padding=1) for _ in range(2))
            layers.append(_Residual(nn.SiLU(), first, nn.SiLU(), second))
        channels = filters
    return [*layers, nn.SiLU()]
