"""The page, in Chromium."""

import numpy as np
from playwright.sync_api import expect

from driftsight.models.explain.workbench.gallery import Picture
from driftsight.models.explain.workbench.models import Cell
from tests.support import picture
from tests.workbench.support import MARKUP, probabilities, some_pictures


def test_comparing_in_the_browser(serve, visit, subjects):
    bench = serve([Picture(MARKUP + "\udcff", picture(0), flag=MARKUP), *some_pictures(2)])
    page = visit(bench.url)
    cells = page.locator(".cell")
    expect(cells).to_have_count(3)
    expect(cells.nth(2).locator(".problem")).to_contain_text("occlusion")
    expect(page.locator(".flag")).to_have_text(MARKUP)
    ranked = np.argsort(-probabilities(subjects[0], 1)[0])
    expect(cells.first.locator(".guess bdi")).to_have_text([subjects[0].labels[n] for n in ranked])

    cells.first.locator(".guess").last.click()
    expect(cells.nth(1).locator("[aria-pressed=true] bdi")).to_have_text(subjects[0].labels[ranked[-1]])
    page.get_by_label("Class").fill("")
    page.get_by_label("Method").select_option("saliency")
    page.get_by_label("Layer").first.select_option(subjects[0].layers[0])
    page.get_by_label("Neuron").first.fill("1")
    page.keyboard.press("Enter")
    asked = Cell(picture=0, model=0, method="saliency", layer=subjects[0].layers[0], neuron=1)
    expect(cells.first.locator("img")).to_have_attribute("src", f"overlays/{asked.key}")
    expect(page.locator("[aria-busy]")).to_have_count(0)

    def transforms():
        return page.locator(".view img").evaluate_all("all => all.map(e => getComputedStyle(e).transform)")

    page.locator(".view").first.dblclick()
    zoomed = transforms()
    page.locator(".view").nth(1).hover()
    page.mouse.down()
    page.locator(".view").nth(1).hover(position={"x": 60, "y": 60})
    page.mouse.up()
    assert zoomed[0].startswith("matrix(2, 0, 0, 2,")
    assert zoomed == [zoomed[0]] * 3 != transforms() == [transforms()[0]] * 3
    assert page.locator("b").count() == 0
    assert all(url.startswith(bench.url) for url in page.asked)


def test_picking_from_the_plots(serve, visit, subjects):
    page = visit(serve(some_pictures(), subjects[:2]).url)
    expect(page.locator(".progress")).to_have_text("24 of 24 predicted")
    first, second = (probabilities(subject) for subject in subjects[:2])

    def move_to(confidence, height):
        box = page.locator(".grid").evaluate("grid => grid.getBoundingClientRect()")
        plot = page.locator(".plot").bounding_box()
        page.mouse.move(box["x"] + confidence * box["width"], plot["y"] + height * plot["height"])

    def expect_picked(numbers):
        assert 0 < len(numbers) < 24
        expect(page.locator(".chip[aria-pressed=true]")).to_have_text(f"Picked {len(numbers)}")
        expect(page.locator(".rows .path")).to_have_text([f"{number}.jpg" for number in numbers[:4]])

    move_to(0, 0.01)
    page.mouse.down()
    move_to(1.01, 0.44)
    page.mouse.up()
    expect_picked(np.flatnonzero(first.argmax(axis=1) != second.argmax(axis=1)))

    # The first picture lies on its level's line.
    agree = first[0].argmax() == second[0].argmax()
    move_to((first[0].max() + second[0].max()) / 2, 0.637 if agree else 0.241)
    expect(page.locator(".preview .path")).to_have_text("0.jpg")
    page.mouse.down()
    page.mouse.up()
    expect_picked([0])

    page.get_by_label("Plot").select_option("confidence 1")
    bins = np.minimum(19, (20 * second.max(axis=1)).astype(int))
    move_to((bins[5] + 0.5) / 20, 0.5)
    page.mouse.down()
    page.mouse.up()
    expect_picked(np.flatnonzero(bins == bins[5]))


def test_adding_pictures_to_an_empty_page(serve, visit, subjects):
    page = visit(serve([], subjects[:1]).url)
    expect(page.locator(".rows")).to_contain_text("no images yet")
    files = {MARKUP: picture(0), "notes.jpg": b"notes"}
    page.locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "image/jpeg", "buffer": content} for name, content in files.items()]
    )
    expect(page.locator(".trouble")).to_contain_text("notes.jpg cannot be used")
    expect(page.locator(".rows .path")).to_have_text(MARKUP)
    expect(page.locator(".cell img[src^=overlays]")).to_be_visible()
    expect(page.locator(".progress")).to_have_text("1 of 1 predicted")
    assert "422" in page.complaints.pop()
