import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto
from onnx.reference import ReferenceEvaluator
from safetensors.numpy import save_file
from scipy.signal import correlate

from driftsight import DriftsightError
from driftsight.features.encoder import Encoder
from driftsight.features.graphs.prepare import prepare_graph
from driftsight.features.properties import NAMES
from driftsight.settings import EncoderOptions
from tests import models

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def random_pixels(count, height, width):
    return np.random.default_rng(0).integers(0, 256, (count, height, width, 3), dtype=np.uint8)


def encode(path, pixels, **settings):
    options = EncoderOptions(encoder=str(path), **settings)
    prepared = prepare_graph(options)
    encoder = Encoder(prepared.model.SerializeToString(), False, options)
    return [tap.name for tap in prepared.taps], np.array(encoder.encode(list(pixels)))[:, : -len(NAMES)]


def plain_run(path, names, pixels):
    planes = ((pixels / 255 - MEAN) / STD).transpose(0, 3, 1, 2).astype(np.float32)
    return ReferenceEvaluator(path).run(names, {"image": planes})


@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ({}, {}),
        ({}, {"pooling": "max"}),
        ({"batch": 1}, {}),
        ({"batch": 3, "opset": 11}, {}),
        ({"channels_last": True, "opset": 20}, {}),
        ({"size": ("h", "w")}, {"size": "64x48"}),
        ({"dtype": TensorProto.DOUBLE}, {}),
    ],
)
def test_a_cnn_gives_the_same_taps_in_any_packaging(tmp_path, model, shape, settings):
    pixels = random_pixels(5, 48, 64)
    names, features = encode(models.cnn(tmp_path / "m.onnx", **shape), pixels, **settings)
    pool = getattr(np, settings.get("pooling", "mean"))
    assert names == ["stage1", "stage2", "stage3"]
    assert features == pytest.approx(
        np.hstack([pool(m, (2, 3)) for m in plain_run(model, names, pixels)]), abs=1e-4
    )


@pytest.mark.parametrize("opset", [17, 18])
def test_a_transformer_is_tapped_along_its_depth(tmp_path, opset):
    path, pixels = models.transformer(tmp_path / "m.onnx", opset), random_pixels(3, 32, 32)
    names, features = encode(path, pixels)
    assert names == ["patches", "block3", "block6", "block8", "block11"]
    assert features[:, -12:] == pytest.approx(plain_run(path, ["block11"], pixels)[0].mean(axis=1), abs=1e-2)


def test_a_segmenter_is_cut_before_its_decoder_and_second_input(tmp_path):
    prepared = prepare_graph(EncoderOptions(encoder=models.segmenter(tmp_path / "m.onnx")))
    assert [tap.name for tap in prepared.taps] == ["down1", "down2", "down3"]
    assert len(prepared.model.graph.input) == 1
    assert "Resize" not in {node.op_type for node in prepared.model.graph.node}


def test_named_taps_set_the_cut(model):
    def weights(taps):
        return len(prepare_graph(EncoderOptions(encoder=model, taps=taps)).model.graph.initializer)

    assert weights("stage1") == weights("stage1,logits") - 5
    assert encode(model, random_pixels(1, 48, 64), taps="stage1, logits")[1].shape == (1, 13)


def test_weights_in_a_separate_file(tmp_path, model):
    onnx.save(onnx.load(model), tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    pixels = random_pixels(1, 48, 64)
    assert encode(tmp_path / "m.onnx", pixels)[1].tolist() == encode(model, pixels)[1].tolist()


@pytest.mark.parametrize(
    ("channels", "settings", "expected"),
    [
        (3, {}, ([1, 0.2, 0] - MEAN) / STD),
        (3, {"channel_order": "bgr"}, (([1, 0.2, 0] - MEAN) / STD)[::-1]),
        (3, {"scaling": "unit"}, [1, 0.2, 0]),
        (3, {"scaling": "symmetric"}, [1, -0.6, -1]),
        (3, {"scaling": "raw"}, [255, 51, 0]),
        (3, {"mean": "0.5,0,0", "std": "1,0.1,1"}, [0.5, 2, 0]),
        (1, {"scaling": "unit"}, [0.299 + 0.2 * 0.587]),
    ],
)
def test_the_model_receives_the_scaling_asked_for(tmp_path, channels, settings, expected):
    orange = np.full((1, 8, 8, 3), (255, 51, 0), np.uint8)
    _, features = encode(models.identity(tmp_path / "m.onnx", channels), orange, taps="seen", **settings)
    assert features[0] == pytest.approx(expected, abs=1e-4)


def test_a_uint8_model_receives_the_pixels_untouched(tmp_path, model):
    pixels = random_pixels(2, 48, 64)
    _, features = encode(models.cnn(tmp_path / "m.onnx", dtype=TensorProto.UINT8, channels_last=True), pixels)
    assert features == pytest.approx(encode(model, pixels, scaling="raw")[1], rel=1e-4)


def test_an_int8_model_receives_pixels_less_128(tmp_path):
    b = models.Builder()
    seen = b.node("Cast", "image", to=TensorProto.FLOAT, name="seen")
    path = b.save(tmp_path / "m.onnx", {"image": (TensorProto.INT8, ["n", 3, 8, 8])}, seen)
    assert encode(path, np.full((1, 8, 8, 3), (255, 128, 0), np.uint8), taps="seen")[1].tolist() == [
        [127, 0, -128]
    ]


def test_a_batch_of_one_traced_into_the_head(tmp_path):
    b = models.Builder()
    pooled = b.node("GlobalAveragePool", b.conv("image", 3, 8))
    logits = b.node("MatMul", b.node("Reshape", pooled, [1, -1]), b.random(8, 2))
    path = b.save(tmp_path / "m.onnx", {"image": (TensorProto.FLOAT, ["n", 3, 8, 8])}, logits)
    assert encode(path, random_pixels(5, 8, 8))[1].shape == (5, 8)


def test_a_model_that_does_not_fit_gets_one_message(tmp_path, model):
    (tmp_path / "text.onnx").write_text("not a model")
    (tmp_path / "empty.onnx").touch()
    for path, settings, message in [
        (tmp_path / "gone.onnx", {}, "does not exist"),
        (tmp_path / "text.onnx", {}, "not a readable ONNX model"),
        (tmp_path / "empty.onnx", {}, "no image input"),
        (tmp_path, {}, "Cannot read the ResNet"),
        (models.table_model(tmp_path / "table.onnx"), {}, "no image input.*columns"),
        (model, {"size": 100}, "takes 64x48 pictures only"),
        (model, {"taps": "stage_2"}, "Did you mean stage2"),
        (models.segmenter(tmp_path / "unet.onnx"), {"taps": "masks"}, "from the image alone"),
        (model, {"provider": "abacus"}, "no provider 'abacus'"),
    ]:
        with pytest.raises(DriftsightError, match=message):
            encode(path, random_pixels(1, 8, 8), **settings)


def test_a_resnet_folder_agrees_with_plain_numpy(tmp_path):
    rng, weights = np.random.default_rng(0), {}

    def layer(x, name, channels, side, stride):
        kernel = rng.normal(0, 0.2, (channels, len(x), side, side))
        gain, bias, mean, variance = norms = rng.uniform(0.5, 1.5, (4, channels))
        weights[f"resnet.{name}.convolution.weight"] = kernel
        for part, values in zip(["weight", "bias", "running_mean", "running_var"], norms, strict=True):
            weights[f"resnet.{name}.normalization.{part}"] = values
        padded = np.pad(x, [(0, 0), (side // 2,) * 2, (side // 2,) * 2])
        y = np.array([correlate(padded, k, "valid")[0, ::stride, ::stride] for k in kernel])
        return ((y.T - mean) / np.sqrt(variance + 1e-5) * gain + bias).T

    pixels = random_pixels(1, 32, 32)
    x = layer(((pixels[0] / 255 - MEAN) / STD).transpose(2, 0, 1), "embedder.embedder", 4, 7, 2).clip(0)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, [(0, 0), (1, 1), (1, 1)]), (3, 3), (1, 2))
    maps = [windows[:, ::2, ::2].max(axis=(3, 4))]
    for stage, (channels, stride) in enumerate([(4, 1), (6, 2)]):
        x, name = maps[-1], f"encoder.stages.{stage}.layers.0"
        branch = layer(
            layer(x, f"{name}.layer.0", channels, 3, stride).clip(0), f"{name}.layer.1", channels, 3, 1
        )
        maps.append((branch + (layer(x, f"{name}.shortcut", channels, 1, 2) if stage else x)).clip(0))
    save_file(weights, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "resnet", "layer_type": "basic", "depths": [1, 1]})
    )

    names, features = encode(tmp_path, pixels, size=32, full_encoder=True)
    assert names == ["stem", "stage1", "stage2"]
    assert features[0] == pytest.approx(np.concatenate([m.mean(axis=(1, 2)) for m in maps]), abs=1e-4)
    assert encode(tmp_path, pixels, size=32)[1][0, :4] == pytest.approx(features[0, :4])
