import numpy as np
import pytest
import torch
from sklearn.metrics import jaccard_score
from torch.nn import functional

from driftsight.models.segmentation.network import Segmenter, SegmenterDesign
from driftsight.models.segmentation.pages import UNLABELLED, Page
from driftsight.models.segmentation.presets import PRESETS
from driftsight.models.segmentation.scoring import class_iou, confusion, page_iou, predictions
from driftsight.models.segmentation.task import _augmented, segmentation_loss

DESIGN = SegmenterDesign(classes=("a", "b", "c"), size=(45, 61), widths=(4, 8, 12))


@pytest.mark.parametrize("seed", range(5))
def test_iou_equals_scikit_learns_on_the_labelled_pixels(seed):
    rng = np.random.default_rng(seed)
    truth, found = rng.choice([0, 1, 3, UNLABELLED], (20, 30)), rng.choice([0, 1, 2, 3], (20, 30))
    counts = confusion(*(torch.tensor(each, dtype=torch.uint8) for each in (truth, found)), 5).numpy()
    expected = jaccard_score(truth[truth != UNLABELLED], found[truth != UNLABELLED], average=None)
    assert class_iou(counts).tolist() == pytest.approx([*expected, np.nan], nan_ok=True)
    assert page_iou(counts[None]).tolist() == pytest.approx([expected.mean()])


def test_the_loss_of_a_hand_worked_case():
    shares = torch.tensor([[0.8, 0.4, 0.1], [0.2, 0.6, 0.9]])[None, :, None]
    dice = ((2 * 0.8 + 1) / (1.2 + 1 + 1) + (2 * 0.6 + 1) / (0.8 + 1 + 1)) / 2
    loss = segmentation_loss(shares.log(), torch.tensor([[[0, 1, UNLABELLED]]], dtype=torch.uint8))
    assert float(loss) == pytest.approx(1 - dice - np.log(0.8 * 0.6) / 2)


def test_augmentation_moves_the_image_and_both_masks_together():
    torch.manual_seed(0)
    mask = (torch.rand(2, 100, 80) < 0.5).to(torch.uint8)
    image, text, moved = _augmented((255 - 255 * mask)[..., None].expand(-1, -1, -1, 3), 255 * mask, mask)
    assert (moved == UNLABELLED).any()
    assert torch.equal(image[..., 0] < 128, moved == 1)
    assert torch.equal(text > 0, moved == 1)


def test_the_text_mask_joins_only_at_the_last_layer():
    model, image = Segmenter(DESIGN).eval(), torch.randint(256, (1, 61, 45, 3), dtype=torch.uint8)
    blank = torch.zeros(1, 61, 45, dtype=torch.uint8)
    word = blank.clone()
    word[0, 10:14, 5:20] = 255
    assert torch.equal((model(image, word) != model(image, blank)).any(dim=1), word > 0)


def test_predictions_are_the_likeliest_classes_at_the_pages_own_size():
    torch.manual_seed(0)
    model, rng = Segmenter(DESIGN), np.random.default_rng(0)
    torch.nn.init.normal_(model.classifier.weight, std=10)
    page = Page(
        rng.integers(0, 256, (130, 90, 3), np.uint8),
        np.zeros((130, 90), np.uint8),
        rng.random((130, 90)) < 0.5,
    )
    [(_, found)] = predictions(model, [page])
    logits = model(*(torch.from_numpy(part)[None] for part in page.resized(DESIGN.size)[:2]))
    assert len(found.unique()) > 1
    assert torch.equal(
        found.long(), functional.interpolate(logits, (130, 90), mode="bilinear")[0].argmax(dim=0)
    )


def test_the_paper_preset_has_the_thesiss_sizes():
    preset, shapes = PRESETS["paper"], []
    with torch.device("meta"):
        model = Segmenter(SegmenterDesign(classes=tuple("abcde"), size=preset.size, widths=preset.widths))
        model.context.register_forward_hook(lambda _, __, features: shapes.append(features.shape))
        assert model(torch.zeros(2, 512, 365, 3), torch.zeros(2, 512, 365)).shape == (2, 5, 512, 365)
    assert shapes == [(2, 520, 32, 23)]
