import random
from itertools import combinations, pairwise

import networkx as nx
import pytest

from driftsight.audits.causal.audit import audit
from driftsight.audits.causal.graph_file import EXAMPLES, read_graph
from driftsight.audits.causal.layout import lay_out
from driftsight.audits.causal.paths import paths_between
from tests.causal.graphs import graph


@pytest.mark.parametrize(
    ("arrows", "hidden", "task", "confounders", "mediators", "colliders", "adjust", "avoid"),
    [
        ("x <- z -> y", "", "confounded", "z", "", "", "z", ""),
        ("x -> m -> y", "", "causal", "", "m", "", "", "m"),
        ("y -> m -> x", "", "anticausal", "", "m", "", "", "m"),
        ("x -> c <- y; c -> d", "", "unrelated", "", "", "c", "", "cd"),
        ("x <- a -> m <- b -> y; x -> y", "a b", "causal", "", "", "m", "", "m"),
        ("i -> x -> y; u -> z -> x, y", "", "causal", "z", "", "", "z", ""),
    ],
    ids=["fork", "chain", "reversed chain", "collider", "M-bias", "instrument"],
)
def test_textbook_graphs(arrows, hidden, task, confounders, mediators, colliders, adjust, avoid):
    found = audit(graph(arrows, hidden))
    [paths] = found.paths
    roles = (paths.confounders, paths.mediators, paths.colliders, paths.adjust_for, paths.do_not_adjust_for)
    assert [found.task, *map("".join, roles)] == [task, confounders, mediators, colliders, adjust, avoid]


@pytest.mark.parametrize(("more", "door"), [("", ["m"]), ("; u -> m", None), ("; x -> y", None)])
def test_the_front_door(more, door):
    [paths] = audit(graph("x -> m -> y; x <- u -> y" + more, hidden="u")).paths
    assert (paths.adjust_for, paths.front_door) == (None, door)


def test_selection_on_a_collider_opens_a_path():
    found = audit(graph("x <- a -> s <- b -> y; x -> y", hidden="a", selection="s"))
    assert found.paths[0].adjust_for == ["b"]
    assert (found.selections[0].links, found.selections[0].harmless_given) == ([("a", "b")], ["b"])


@pytest.mark.parametrize(("on", "lasting", "given"), [("x", [], []), ("y", ["s"], None)])
def test_selection_on_the_input_is_harmless_and_on_the_target_is_not(on, lasting, given):
    found = audit(graph(f"x -> y; {on} -> s", selection="s"))
    assert (found.paths[0].lasting_selections, found.selections[0].harmless_given) == (lasting, given)


def test_variables_at_hand_are_preferred():
    stated = graph("x <- a <- b -> y; x -> y")
    assert [paths_between(stated, "x", "y", {name}).adjust_for for name in "ab"] == [["a"], ["b"]]


@pytest.mark.parametrize(
    ("arrows", "shift"),
    [
        ("d -> z -> x -> y", "population"),
        ("d -> y; z -> x -> y", "annotation"),
        ("d -> y -> z -> x", "prevalence"),
        ("y -> z -> x; d -> z", "manifestation"),
        ("y -> z -> x; d -> x", "acquisition"),
        ("z -> x -> y; d -> x", "acquisition"),
    ],
)
def test_each_kind_of_shift(arrows, shift):
    assert list(audit(graph(arrows, domain="d")).shifts) == [shift]


def test_the_examples_agree_with_the_thesis():
    road, medical = (audit(read_graph(EXAMPLES[name])) for name in ("road", "medical"))
    assert {(each.task, each.task_on_truth) for each in (road, medical)} == {("causal", "anticausal")}
    assert road.paths[1].adjust_for == ["site", "season", "hour"]
    assert road.shifts["acquisition"] == ["camera"]
    assert medical.paths[0].lasting_selections == ["biopsied"]


def random_graph(seed, others="abcde", density=0.4):
    rng = random.Random(seed)
    order = rng.sample([*others, "x"], len(others) + 1)
    order.insert(rng.randint(order.index("x") + 1, len(order)), "y")
    arrows = ["x -> y", *(f"{a} -> {b}" for a, b in combinations(order, 2) if rng.random() < density)]
    return graph(";".join(arrows), hidden="a b", selection="c" * (seed % 2))


def colliders_on(arrows, path):
    triples = zip(path, path[1:], path[2:], strict=False)
    return {b for a, b, c in triples if arrows.has_edge(a, b) and arrows.has_edge(c, b)}


def is_open(arrows, path, given):
    colliders = colliders_on(arrows, path)
    opened = all(given & {each, *nx.descendants(arrows, each)} for each in colliders)
    return opened and not given & (set(path[1:-1]) - colliders)


def is_directed(arrows, path):
    return all(arrows.has_edge(*step) for step in pairwise(path))


def test_roles_and_adjustment_against_every_path_and_every_set():
    sizes = set()
    for seed in range(200):
        stated = random_graph(seed)
        arrows, found = stated.arrows, paths_between(stated, "x", "y")
        paths = list(nx.all_simple_paths(arrows.to_undirected(), "x", "y"))
        spurious = [path for path in paths if not is_directed(arrows, path)]
        forks = {
            path[top]
            for path in paths
            for top in range(1, len(path) - 1)
            if is_directed(arrows, path[top:]) and is_directed(arrows, path[top::-1])
        }
        assert set(found.confounders) == forks
        assert set(found.colliders) == {name for path in paths for name in colliders_on(arrows, path)}
        assert set(found.mediators) == {name for path in paths if path not in spurious for name in path[1:-1]}

        fixed = stated.of_kind("selection") - set(found.lasting_selections)
        usable = sorted(stated.of_kind("observed") - {"x"} - nx.descendants(arrows, "x"))
        subsets = (set(each) for size in range(len(usable) + 1) for each in combinations(usable, size))
        valid = [
            each for each in subsets if not any(is_open(arrows, path, each | fixed) for path in spurious)
        ]
        sizes.add(None if found.adjust_for is None else len(found.adjust_for))
        if found.adjust_for is None:
            assert not valid
        else:
            assert [each for each in valid if each <= set(found.adjust_for)] == [set(found.adjust_for)]
            for name in set(usable) - set(found.adjust_for):
                assert (name in found.do_not_adjust_for) == ({name, *found.adjust_for} not in valid)
    assert sizes >= {None, 0, 1, 2}


@pytest.mark.parametrize("seed", range(3))
def test_arrows_are_drawn_downwards_and_nothing_overlaps(seed):
    arrows = random_graph(seed, "abcdefghijklm", 0.2).arrows
    places, routes = lay_out(arrows, dict.fromkeys(arrows, 80))
    assert all(below[1] == above[1] + 1 for route in routes.values() for above, below in pairwise(route))
    boxes = [(*place, 80) for place in places.values()]
    boxes += [(*place, 0) for route in routes.values() for place in route[1:-1]]
    assert all(a[1] != b[1] or abs(a[0] - b[0]) > (a[2] + b[2]) / 2 for a, b in combinations(boxes, 2))
