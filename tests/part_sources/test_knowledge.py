import json

import pytest
from typer.testing import CliRunner

from driftsight.cli import app
from driftsight.errors import DriftsightError
from driftsight.knowledge.wordnet import DEFAULT_FOLDER, WordNet
from driftsight.models.explain.parts.knowledge import look_up
from driftsight.models.explain.parts.knowledge_file import read_knowledge
from tests.support import missing
from tests.test_manual import example


def visible_parts(*words, **options):
    return look_up(*words, **options).parts


@pytest.fixture(scope="module")
def wordnet():
    if not (DEFAULT_FOLDER / "data.noun").exists():
        missing("wordnet-base is not installed")
    return WordNet()


@pytest.fixture
def typed(tmp_path):
    def write(text):
        (path := tmp_path / "parts.yaml").write_text(text)
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "cat: [head, mouth, tail, head: [mouth]]",
        "Cat:\n  Head: mouth, whiskers\n  tail:\n",
        "cat: head, tail,",
        "cat:\n- head:\n  - mouth: [tooth]\n- tooth\n- tail",
    ],
)
def test_only_the_outermost_parts_count_and_need_no_wordnet(typed, tmp_path, text):
    assert visible_parts(" CAT, true cat", typed(text), wordnet=tmp_path) == ["head", "tail"]


def test_the_manuals_file(typed):
    known = read_knowledge(typed(example("docs/part-sources.md", "yaml")))
    assert known["cat"] == ["head", "leg", "tail"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- wheel", "a class on each line"),
        ("car:", "has no part"),
        ("car: [a: [b], b: [a]]", "has no part"),
        ("car: [a]\nCar: [b]", "twice"),
        ("car: [a", "line 1"),
        ("car: [&a0 []" + "".join(f", &a{n + 1} [*a{n}, *a{n}]" for n in range(60)) + "]", "more than 1,000"),
        ("bus: [wheel]", "no WordNet in"),
    ],
)
def test_a_bad_file_is_refused(typed, tmp_path, text, message):
    with pytest.raises(DriftsightError, match=message):
        visible_parts("car", typed(text), wordnet=tmp_path)


@pytest.mark.parametrize(
    ("name", "holder"),
    [
        ("sports car, sport car", "car"),
        ("n04285008", "car"),
        ("n02123045 tabby, tabby cat", "cat"),
        ("Golden_Retriever", "dog"),
        ("tiger", "carnivore"),
        ("crane.n.05", "bird"),
    ],
)
def test_a_class_has_the_parts_of_the_nearest_broader_one(wordnet, name, holder):
    assert visible_parts(name) == visible_parts(holder)
    assert look_up(name).holder == holder


def test_a_railway_car_is_no_car(wordnet):
    assert "bumper" not in visible_parts("freight car")


def test_an_ambiguous_word_is_settled_by_an_id(wordnet, typed):
    with pytest.raises(DriftsightError, match=r"(?s)n03126707.*heavy objects.*n02012849.*wading bird"):
        visible_parts("crane")
    assert visible_parts("whooping crane", typed("crane: [jib]\nn02012849: [beak]")) == ["beak"]


@pytest.mark.parametrize("name", ["n02012849", "crane.n.05"])
def test_an_id_that_the_file_lists_is_searched_for_by_its_word(wordnet, typed, name):
    known = look_up(name, typed(f"{name}: [beak]"))
    assert (known.name, known.parts) == ("crane", ["beak"])


def test_wordnets_own_parts_lose_those_inside_others(wordnet, typed):
    known = look_up("sports car", typed("bus: [wheel]"))
    listed = {part.words[0] for part in wordnet.parts(wordnet.senses("car")[0])}
    assert known.from_wordnet
    assert {"bumper", "car door", "hood"} <= set(known.parts) <= listed


@pytest.mark.parametrize(
    ("name", "message"),
    [("qwxz", "Neither"), ("", "Neither"), ("happiness", "No parts"), ("n00000001", "no noun")],
)
def test_a_class_without_parts(wordnet, name, message):
    with pytest.raises(DriftsightError, match=message):
        visible_parts(name)


def test_the_command(wordnet):
    shown = CliRunner().invoke(app, ["parts", "list", "beagle"])
    assert shown.stdout.split() == ["head", "torso", "leg", "tail"]
    first = CliRunner().invoke(app, ["parts", "list", "beagle", "--json"]).stdout.splitlines()[0]
    assert json.loads(first) == {"class": "beagle", "part": "head", "of": "dog", "source": "file"}
