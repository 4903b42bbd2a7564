"""The order, progress and cache of the background work."""

import io

import pytest
from PIL import Image

from driftsight.models.explain.methods import METHODS
from driftsight.models.explain.subject import Subject
from driftsight.models.explain.workbench import worker
from driftsight.models.explain.workbench.gallery import Gallery
from driftsight.models.explain.workbench.models import Cell, Model, share_labels
from driftsight.models.explain.workbench.worker import Worker
from tests.workbench.support import finish, probabilities, some_pictures


def test_questions_go_before_predictions_and_replace_older_ones(work):
    left, wanted = (Cell(picture=number, model=0, method="gradcam") for number in (1, 2))
    work.step()
    work.want([left])
    work.want([wanted])
    work.step()
    made = work.explanations.get(wanted.key)
    assert made.overlay
    assert work.predictions == []
    finish(work)
    assert work.explanations.get(wanted.key) is made
    assert work.explanations.get(left.key) is None
    for place, model in enumerate(work.models):
        expected = probabilities(model.subject, 3)
        confidences = [each.verdicts[place].confidence for each in work.predictions]
        assert confidences == pytest.approx(expected.max(axis=1), abs=1e-3)
    of_cat = [each.verdicts[0].of_label for each in work.predictions]
    assert of_cat == pytest.approx(probabilities(work.models[0].subject, 3)[:, 0], abs=1e-3)


@pytest.mark.parametrize("model", [0, 2], ids=["torch", "black box"])
def test_long_work_shows_progress_and_ends_once_nobody_wants_it(client, work, model, monkeypatch):
    cell, seen = Cell(picture=0, model=model, method="occlusion"), []

    def look_and_leave(*_):
        if work.job.passes:
            seen.extend(client.post("/api/cells", json=[cell.model_dump()]).json())
            client.post("/api/cells", json=[])

    monkeypatch.setattr(worker, "FORGOTTEN_SECONDS", 0)
    work.want([cell])
    with work.models[0].subject.network.register_forward_hook(look_and_leave):
        work.step()
    assert len(seen) == 1
    assert seen[0]["passes"] > 0
    assert work.explanations.get(cell.key) is None
    work.want([cell])
    work.step()
    assert work.explanations.get(cell.key).overlay


@pytest.mark.parametrize("method", METHODS)
def test_every_method_draws(work, method):
    work.want([cell := Cell(picture=0, model=0, method=method)])
    work.step()
    made = work.explanations.get(cell.key)
    assert made.problem == ""
    assert Image.open(io.BytesIO(made.overlay)).size == (64, 48)


def test_a_model_without_names_borrows_them_only_where_there_is_no_doubt():
    labels = ["01", "ab", "012", "abc", "cba", "0123"]
    models = [Subject(each, (16, 16), list(each), None) for each in labels]
    assert [(borrower.name, lender.name) for borrower, lender in share_labels(models)] == [("01", "ab")]
    assert ["".join(model.labels) for model in models] == ["ab", *labels[1:]]


def test_old_explanations_make_room(subjects, monkeypatch):
    monkeypatch.setattr(worker, "CACHE_BYTES", 12_000)
    work = Worker(Gallery(some_pictures(8)), [Model(subjects[0])])
    cells = [Cell(picture=number, model=0, method="gradcam") for number in range(8)]
    for cell in cells:
        work.want([cell])
        work.step()
    kept = [work.explanations.get(cell.key) for cell in cells]
    assert kept[-1]
    assert sum(len(each.overlay) for each in kept if each) < 12_000
    assert kept[0] is None
