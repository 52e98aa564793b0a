"""Turn trained weights into the model that the package runs: ONNX, with 8-bit weights and activations.

usage: python -m training.export WEIGHTS.npz MODEL.onnx
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
import pypdfium2
from onnx import helper, numpy_helper
from onnxruntime import quantization

from portal_extract.readers.ocr import lines, preprocessing, segmentation
from portal_extract.readers.ocr.network import ALPHABET, HEIGHT, CharacterKind, scaled

STRIDES = ((2, 2), (2, 2), (2, 1))
DILATIONS = (1, 2, 4, 1, 3, 6, 1)
SAMPLES = Path(__file__).parents[1] / "fixtures" / "scans"
OPSET, IR_VERSION = 13, 7  # the oldest with a scale for each channel, so that old runtimes load the model


def float_model(weights: Path) -> onnx.ModelProto:
    """From one line, (1, 1, HEIGHT, width), to the odds of each character and kind of print in each frame."""
    with np.load(weights) as file:
        arrays = [file[name].astype(np.float32) for name in file.files]
    *layers, answer = [
        (kernel * scale, bias) for kernel, scale, bias in zip(arrays[::3], arrays[1::3], arrays[2::3], strict=True)
    ]
    nodes, constants = [], []

    def constant(values: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(np.ascontiguousarray(values), f"constant{len(constants)}"))
        return constants[-1].name

    def node(operator: str, *inputs: str, output: str = "", **attributes) -> str:
        name = output or f"{operator}{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name], f"node{len(nodes)}", **attributes))
        return name

    def convolution(features: str, layer, above: int, beside: int, **attributes) -> str:
        kernel, bias = constant(layer[0].transpose(3, 2, 0, 1)), constant(layer[1])
        return node("Relu", node("Conv", features, kernel, bias, pads=[above, beside] * 2, **attributes))

    features = "line"
    for layer, stride in zip(layers, STRIDES, strict=False):
        features = convolution(features, layer, len(layer[0]) // 2, len(layer[0]) // 2, strides=stride)
    features = convolution(features, layers[len(STRIDES)], 0, 0)  # as tall as its input, so one row is left
    for layer, dilation in zip(layers[-len(DILATIONS) :], DILATIONS, strict=True):
        features = node("Add", features, convolution(features, layer, 0, dilation, dilations=[1, dilation]))
    # The last layer stays in floats: with 256 steps, the odds of a second reading would be too coarse.
    columns = node("Transpose", features, perm=[0, 2, 3, 1])
    scores = node("Add", node("MatMul", columns, constant(answer[0])), constant(answer[1]))
    sizes = {"characters": len(ALPHABET), "kinds": len(CharacterKind)}
    frames = node("Reshape", scores, constant(np.array([-1, sum(sizes.values())])))
    start = 0
    for name, size in sizes.items():
        edges = (constant(np.array([value])) for value in (start, start + size, 1))
        node("Softmax", node("Slice", frames, *edges), output=name)
        start += size
    line = helper.make_tensor_value_info("line", onnx.TensorProto.FLOAT, [1, 1, HEIGHT, "width"])
    odds = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["frames", n]) for name, n in sizes.items()]
    graph = helper.make_graph(nodes, "line reader", [line], odds, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)


def sample_lines() -> Iterator[np.ndarray]:
    """The lines of the project's own samples: sharp and blurred, thin and heavy, upright and on their heads."""
    for name in ("ar", "fa", "en", "fr", "table"):
        page = pypdfium2.PdfDocument(SAMPLES / f"{name}.pdf")[0].render(200 / 72, grayscale=True).to_pil()
        ink = preprocessing.ink_of(np.asarray(page), 24)
        for line in lines.measure(segmentation.segment(ink, 24).segments, 24):
            heavy, blurred = cv2.dilate(line.ink, np.ones((2, 2), np.uint8)), cv2.GaussianBlur(line.ink, (0, 0), 1.2)
            yield from (scaled(look, 1) for look in (line.ink, heavy, blurred, cv2.flip(line.ink, -1)))


class Calibration(quantization.CalibrationDataReader):
    """Shows the quantiser how large each layer's activations get."""

    def __init__(self) -> None:
        self._lines = sample_lines()

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"line": line} for line in self._lines), None)


def export(weights: Path, model: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(float_model(weights), floats := Path(folder, "floats.onnx"))
        quantization.quantize_static(
            floats,
            model,
            Calibration(),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu"],
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
