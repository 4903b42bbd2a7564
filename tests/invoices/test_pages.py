import hashlib
import subprocess
import sys
from decimal import ROUND_HALF_UP, Decimal
from random import Random

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import binary_dilation, find_objects, label

from driftsight.errors import DriftsightError
from driftsight.synthetic.invoices import CLASSES, DRIFT_KINDS, Drift, familiar_templates, invoice
from driftsight.synthetic.invoices.content import make_up
from driftsight.synthetic.invoices.layout import lay_out
from driftsight.synthetic.invoices.lettering import Font, stencil, word_boxes
from driftsight.synthetic.invoices.library import unseen_templates
from driftsight.synthetic.invoices.scanning import print_out
from driftsight.synthetic.invoices.skew import Skew

TEMPLATES = familiar_templates() + unseen_templates()


def ink(page):
    return np.asarray(page.image.convert("L")) < 190


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda template: template.name)
@pytest.mark.parametrize("drift", [None, Drift("skew", 0.5)], ids=["straight", "skewed"])
def test_each_region_is_one_patch_that_hugs_its_ink(template, drift):
    # A frame around the notes would be ink that is rightly in neither mask.
    plain_notes = template.notes.model_copy(update={"style": ("plain",)}) if template.notes else None
    page = invoice(3, drift, [template.model_copy(update={"notes": plain_notes})])
    assert not (ink(page) & (page.mask == 0) & ~binary_dilation(page.text)).any()
    for index in range(1, len(CLASSES)):
        patches, count = label(page.mask == index)
        assert count == 1
        (region,), (inked,) = find_objects(patches), find_objects((ink(page) * patches).astype(int))
        # Corners without ink stick out further once the page is turned.
        slack = 24 if drift else 14
        for outer, inner in zip(region, inked, strict=True):
            assert inner.start - outer.start <= slack
            assert outer.stop - inner.stop <= slack


@pytest.mark.parametrize("seed", range(4))
def test_the_text_mask_follows_the_words_through_a_strong_skew(seed):
    typed = unseen_templates()[0]  # It has no lines, so all ink but the logo's is text.
    page = invoice(seed, Drift("skew"), [typed])
    words = ink(page) & (page.mask != CLASSES.index("logo"))
    assert not (words & ~binary_dilation(page.text)).any()
    assert words[page.text].mean() > 0.25
    assert (page.text & (page.mask == 0)).sum() > 300, "the notes are text, and no region"


def test_word_boxes_are_tight():
    font = Font("noto-sans", 20)
    shape = stencil("nun Typ 12", font, 100)
    pixels, covered = np.asarray(shape) > 40, np.zeros(shape.size[::-1], bool)
    boxes = word_boxes("nun Typ 12", font, (0, 0, *shape.size))
    for left, top, right, bottom in boxes:
        covered[top:bottom, left:right] = True
        rows, columns = np.nonzero(pixels[:, left:right])
        assert np.allclose(
            [rows.min(), rows.max() + 1, columns.min(), columns.max() + 1],
            [top, bottom, 0, right - left],
            atol=2,
        )
    assert len(boxes) == 3
    assert not (pixels & ~covered).any()


def test_skewing_only_the_ink_equals_pillows_rotation_of_the_page():
    rng = Random(0)
    layout = lay_out(TEMPLATES[0], make_up(rng), rng)
    sheet = print_out(layout, rng)
    ours = Skew(np.exp(-1j * np.radians(5)), 3 - 2j).sheet(sheet, [part.box for part in layout.values()])
    whole = sheet.rotate(5, Image.Resampling.BILINEAR, translate=(3, -2), fillcolor="white")
    assert np.abs(np.asarray(ours, int) - np.asarray(whole)).max() <= 1


def test_the_printed_sums_add_up():
    def number(text):
        return Decimal("".join(filter(str.isdigit, text))) / 100

    classic = next(template for template in TEMPLATES if template.name == "classic")
    for rng in map(Random, range(30)):
        marks = lay_out(classic, make_up(rng), rng)["table"].sketch.marks
        *cells, _, net, rate, tax, _, total = [mark.text[0] for mark in marks if mark.text]
        _, quantities, prices, amounts = np.reshape(cells, (4, -1))[:, 1:]
        assert [int(q) * number(p) for q, p in zip(quantities, prices, strict=True)] == list(
            map(number, amounts)
        )
        assert sum(map(number, amounts)) == number(net)
        assert (number(net) * number(rate)).quantize(Decimal("0.01"), ROUND_HALF_UP) == number(tax)
        assert number(net) + number(tax) == number(total)


def test_a_seed_gives_the_same_page_in_another_process():
    code = (
        "import hashlib; from driftsight.synthetic.invoices import *;"
        "print(hashlib.sha256(invoice(5, Drift('image')).image.tobytes()).hexdigest())"
    )
    invoice(4)
    here = hashlib.sha256(invoice(5, Drift("image")).image.tobytes()).hexdigest()
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == here


def test_seeds_give_different_pages_from_all_familiar_templates():
    pages = [invoice(seed) for seed in range(-25, 25)]
    assert len({page.text.tobytes() for page in pages}) == len(pages)
    assert {page.template for page in pages} == {template.name for template in familiar_templates()}


@pytest.mark.parametrize("kind", sorted(set(DRIFT_KINDS) - {"template"}))
def test_a_drift_grows_with_its_strength_and_leaves_the_content(kind):
    healthy, pages = invoice(1), [invoice(1, Drift(kind, strength)) for strength in (0, 0.05, 0.4, 1)]
    changes = [np.abs(np.asarray(page.image, int) - np.asarray(healthy.image)).mean() for page in pages]
    assert 0 == changes[0] < changes[1] < changes[2] < changes[3]
    assert np.array_equal(pages[-1].mask, healthy.mask) == (kind != "skew")
    assert np.array_equal(pages[-1].text, healthy.text) == (kind != "skew")


def test_a_stronger_template_drift_takes_stranger_templates():
    def names(strength):
        return {invoice(seed, Drift("template", strength)).template for seed in range(16)}

    assert names(0.2) == {"1-typewritten"}
    assert names(1) == {"3-sidebar", "4-receipt", "5-remittance"}
    assert invoice(0, Drift("template", 0)).image == invoice(0).image


@pytest.mark.parametrize(("kind", "strength"), [("color", 1), ("blur", 1.1), ("blur", float("nan"))])
def test_a_drift_that_does_not_exist_is_refused(kind, strength):
    with pytest.raises(DriftsightError, match=r"Choose from colour|between 0 and 1"):
        Drift(kind, strength)
