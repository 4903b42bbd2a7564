"""Each kind of model, and the command."""

import contextlib
import json

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn
from transformers import (
    ResNetConfig,
    ResNetForImageClassification,
    ResNetModel,
    ViTConfig,
    ViTForImageClassification,
)
from typer.testing import CliRunner

from driftsight.cli import app
from driftsight.errors import DriftsightError
from driftsight.models.explain.attribution import attribute, fitting_methods
from driftsight.models.explain.curves import deletion, preservation
from driftsight.models.explain.methods import METHODS
from driftsight.models.explain.subject import Subject, as_inputs, two_sided
from driftsight.models.explain.subjects import load_subject
from driftsight.models.road.learning.network import RoadDesign, RoadModel
from driftsight.models.segmentation.network import Segmenter, SegmenterDesign
from driftsight.models.training.storage import save_model
from driftsight.settings import EncoderOptions
from tests.attributions.networks import INPUTS, PIXELS, SIZE, residual
from tests.test_manual import example

RESNET = {"embedding_size": 4, "hidden_sizes": [4, 8], "depths": [1, 1], "layer_type": "basic"}
MEAN, STD = [0.1, 0.5, 0.7], [0.2, 0.3, 0.4]
OWN = "--model own.py:build --size 20x16 --scaling unit"


@pytest.fixture(autouse=True)
def _folder(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "a.png")
    Image.fromarray(PIXELS[::-1]).resize((600, 300)).save(tmp_path / "b.jpg")
    (tmp_path / "own.py").write_text(
        "from tests.attributions.networks import residual\ndef build():\n    return residual().network\n"
        "from torch import nn\ndef soft():\n    return nn.Sequential(build(), nn.Softmax(1))\n"
        "def leave():\n    raise SystemExit(0)\n"
    )
    torch.manual_seed(0)
    with contextlib.chdir(tmp_path):
        yield tmp_path


def invoked(words):
    result = CliRunner().invoke(app, ["explain", *words.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def explain(words):
    return invoked(words).stdout


def published(model, folder):
    model.eval().save_pretrained(folder / "hub")
    processor = {"image_mean": MEAN, "image_std": STD, "size": {"height": 16, "width": 20}}
    (folder / "hub/preprocessor_config.json").write_text(json.dumps(processor))
    return load_subject(folder / "hub")


def test_a_hub_resnet_has_its_own_scaling_and_takes_every_method(tmp_path):
    model = ResNetForImageClassification(ResNetConfig(**RESNET, num_labels=3))
    subject = published(model, tmp_path)
    scaled = torch.tensor((PIXELS / 255 - MEAN) / STD).float().permute(2, 0, 1)[None]
    expected = model(scaled).logits.softmax(1).detach()
    np.testing.assert_allclose(subject.probabilities(PIXELS[None]), expected, atol=1e-6)
    assert (subject.size, subject.default_layer) == (SIZE, "model.resnet.encoder.stages.1")
    assert fitting_methods(subject) == list(METHODS)
    with pytest.raises(DriftsightError, match="no trained classifier"):
        published(ResNetModel(ResNetConfig(**RESNET)), tmp_path)


def test_grad_cam_lays_a_transformers_tokens_over_their_patches(tmp_path):
    widths = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = ViTConfig(image_size=SIZE[::-1], patch_size=4, initializer_range=0.3, **widths)
    subject = published(ViTForImageClassification(config), tmp_path)
    assert subject.default_layer.endswith("layernorm_before")
    flat = np.full_like(PIXELS, 90)
    marked = flat.copy()
    marked[4:8, 12:16] = PIXELS[:4, :4]
    changes = sum(
        np.abs(
            attribute(subject, marked, "gradcam", neuron=at) - attribute(subject, flat, "gradcam", neuron=at)
        )
        for at in range(8)
    )
    assert tuple(np.array(np.unravel_index(changes.argmax(), changes.shape)) // 4) == (1, 3)
    assert any(attribute(subject, PIXELS, "gradcam", target).any() for target in (0, 1))
    with pytest.raises(DriftsightError, match="Only the class token"):
        attribute(subject, PIXELS, "gradcam", layer="model.vit.layernorm")
    assert not {"lrp", "deeplift", "guided-backprop"} & set(fitting_methods(subject))


@pytest.mark.parametrize("head", [None, "lstm"])
def test_a_road_frame(head, tmp_path):
    model = RoadModel(RoadDesign(backbone=RESNET, size=(40, 32), hidden=4, step=60, head=head)).eval()
    save_model(model, tmp_path / "road.safetensors")
    record = json.loads(
        explain("a.png --model road.safetensors --method lime --class wet --out a.npy --json")
    )
    subject = load_subject("road.safetensors")
    frame = torch.tensor(subject.picture(tmp_path / "a.png"))
    expected = model(frame.expand(1, model.design.length, -1, -1, -1)).sigmoid().item()
    assert record["probability"] == pytest.approx(expected, abs=1e-6)
    assert np.load("a.npy").std() > 0
    assert subject.default_layer == "model.backbone.encoder.stages.1"
    with pytest.raises(DriftsightError, match="needs a layer with a feature map"):
        attribute(subject, frame.numpy(), "gradcam", layer="model.single")
    assert ("lrp" in fitting_methods(subject)) == (head is None)
    if not head:
        relevance = attribute(subject, frame.numpy(), "deep-taylor")
        assert relevance.sum() == pytest.approx(abs(np.log(expected / (1 - expected))) / 2, rel=0.01)


def test_the_segmenters_classes_are_shares_of_the_page(tmp_path):
    model = Segmenter(SegmenterDesign(classes=("paper", "table"), size=(40, 32), widths=(4, 8))).eval()
    save_model(model, tmp_path / "pages.safetensors")
    subject = load_subject("pages.safetensors")
    page = subject.picture(PIXELS)
    shares = model(torch.tensor(page[None]), torch.zeros(1, 32, 40)).softmax(1).mean((2, 3)).detach()
    np.testing.assert_allclose(subject.probabilities(page[None]), shares, atol=1e-5)
    assert any(attribute(subject, page, "gradcam", name).any() for name in subject.labels)
    paper = np.full_like(page, 255)
    assert np.abs(attribute(subject, paper, "occlusion")).max() < 1e-5
    for curve in (deletion, preservation):
        assert np.ptp(curve(subject, paper, PIXELS[..., 0], 1).probabilities) < 1e-6
    assert "blank text mask" in invoked("a.png --model pages.safetensors --out x.png").stderr


def test_a_guessed_scaling_is_announced():
    assert "imagenet scaling" in invoked("a.png --model own.py:build --size 20x16 --out x.png").stderr
    assert "scaling" not in invoked(f"a.png {OWN} --out x.png").stderr


class SoftmaxByHand(nn.Module):
    def forward(self, logits):
        return logits.exp() / logits.exp().sum(1, keepdim=True)


class InEightBits(nn.Module):
    def forward(self, shares):
        return torch.fake_quantize_per_tensor_affine(shares, 1 / 256, 0, 0, 255)


def exported(*ending):
    torch.onnx.export(nn.Sequential(residual().network, *ending).eval(), (INPUTS,), "box.onnx", dynamo=False)
    return load_subject("box.onnx", EncoderOptions(scaling="unit"))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_quantised_softmax_is_not_taken_for_logits():
    found = exported(nn.Softmax(dim=1), InEightBits()).probabilities(PIXELS[None])
    np.testing.assert_allclose(found, residual().probabilities(PIXELS[None]), atol=0.004)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_labels_with_sigmoids_of_their_own_do_not_compete(tmp_path):
    box, network = exported(nn.Sigmoid()), residual().network
    np.testing.assert_allclose(box.probabilities(PIXELS[None]), network(INPUTS).sigmoid(), atol=1e-5)
    alone = Subject("one label", SIZE, ["no", "yes"], lambda inputs: two_sided(network(inputs)[:, 2:3]))
    expected = attribute(alone, PIXELS, "occlusion", 1)
    np.testing.assert_allclose(attribute(box, PIXELS, "occlusion", 2), expected, atol=1e-5)
    config = ResNetConfig(**RESNET, num_labels=3, problem_type="multi_label_classification")
    hub = published(ResNetForImageClassification(config), tmp_path)
    np.testing.assert_allclose(hub.probabilities(PIXELS[None]), hub.network(INPUTS).sigmoid(), atol=1e-5)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("ending", [nn.Identity(), nn.Softmax(dim=1), SoftmaxByHand()])
def test_a_black_box_gives_the_map_of_the_model_inside(ending):
    subject = residual()
    exported(ending)
    for method in ("occlusion", "lime", "shapley"):
        explain(f"a.png --model box.onnx --scaling unit --method {method} --samples 3 --class 1 --out a.npy")
        np.testing.assert_allclose(
            np.load("a.npy"), attribute(subject, PIXELS, method, 1, samples=3), atol=1e-5
        )
    with pytest.raises(DriftsightError, match=r"black box. These can: occlusion, lime, shapley\."):
        explain("a.png --model box.onnx --method gradcam --out a.npy")


def test_the_manuals_factory(tmp_path):
    from safetensors.torch import save_file

    (tmp_path / "gate_network.py").write_text("from tests.attributions.networks import Residual as GateNet\n")
    (tmp_path / "gate.py").write_text(example("docs/explain.md", "python"))
    save_file(residual().network.state_dict(), "gate.safetensors")
    subject = load_subject("gate.py:build", EncoderOptions(size=SIZE, scaling="raw", channel_order="bgr"))
    expected = residual().network(255 * as_inputs(PIXELS[None, ..., ::-1])).softmax(1)
    np.testing.assert_allclose(subject.probabilities(PIXELS[None]), expected, atol=1e-4)
    assert subject.class_number("Truck") == 1


def test_one_picture_or_several(tmp_path):
    explain(f"a.png b.jpg {OWN} --method saliency --class tabby --out maps.npy")
    assert np.load("maps.npy", mmap_mode="r").shape == (2, 16, 20)
    np.testing.assert_allclose(
        np.load("maps.npy")[0], attribute(residual(), PIXELS, "saliency", 0), atol=1e-7
    )
    for out in ("out.png", "out.JPG", "out.webp"):
        for images, size in (("b.jpg", (600, 300)), ("a.png b.jpg", (640, 320))):
            explain(f"{images} {OWN} --out {out}")
            assert Image.open(out).size == size
    explain(f"a.png b.jpg {OWN} --out folder")
    assert sorted(path.name for path in tmp_path.glob("folder/*")) == ["0000-a.png", "0001-b.png"]
    assert "model.last (default)" in explain(f"{OWN} --layers")


def test_a_users_map_is_scored_as_ours():
    ours = json.loads(explain(f"a.png {OWN} --method deeplift --curves --out map.npy --json"))
    theirs = json.loads(explain(f"a.png {OWN} --map map.npy --json"))
    assert theirs == ours | {"method": None}
    assert ours["deletion"]["probabilities"][0] == pytest.approx(ours["probability"])
    assert ours["deletion"]["area"] < ours["preservation"]["area"]
    assert f"{ours['insertion']['area']:.3f}" in explain(f"a.png {OWN} --map map.npy")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--out a.png", "is an input"),
        ("--out b.jpg", "would be overwritten"),
        ("--out mine.npy", "would be overwritten"),
        ("--out own.py", "must be a new folder, or end in"),
        ("broken.png --out x.png", "broken.png cannot be used"),
        ("--out x.png --class crane", "Several classes"),
        ("--out x.png --class dogg", "The nearest: dog"),
        ("--out x.png --class 4", "0 to 3"),
        ("--out x.png --layer model.relu", "runs once"),
        ("--out x.png --layer model.head", "needs a layer with a feature map"),
        ("--out x.png --layer model.last --method lime", "only with a neuron"),
        ("--out x.png --method magic", "no method 'magic'"),
        ("--out x.png --model weights.pt", "FILE.py:FUNCTION"),
        ("--out x.png --model own.py:absent", "no function 'absent'"),
        ("--out x.png --model own.py:soft", "without its last softmax"),
        ("--out x.png --model own.py:leave", "failed with SystemExit"),
        ("--out x.png --model absent.safetensors", "Cannot read"),
        ("--out x.png --model ./absent", "does not exist"),
        ("--map mine.npy", "finite"),
        ("--map broken.png", "not a .npy"),
        ("b.jpg --map mine.npy", "not 2 x height x width"),
        ("", "--out FILE or --curves"),
    ],
)
def test_bad_input_is_refused_and_no_file_changes(words, message, tmp_path):
    np.save("mine.npy", [[1, np.nan]])
    (tmp_path / "broken.png").write_bytes(b"no picture")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    with pytest.raises(DriftsightError, match=message):
        explain(f"a.png {OWN} {words}")
    assert before == {path: path.read_bytes() for path in tmp_path.glob("*.*")}
