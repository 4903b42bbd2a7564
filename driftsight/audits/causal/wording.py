"""What the graph alone says, in words that the terminal and the page share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from driftsight.audits.causal.audit import Audit
from driftsight.audits.causal.graph import Graph
from driftsight.audits.causal.paths import Paths
from driftsight.audits.causal.task import Direction, Selection, Shift

_TASKS: dict[Direction, str] = {
    "causal": "{input} causes {target}",
    "anticausal": "{target} causes {input}",
    "confounded": "neither of {input} and {target} causes the other, but they share a cause. "
    "That is a kind of anticausal task",
    "unrelated": "neither of {input} and {target} causes the other, and they share no cause. "
    "An arrow is probably missing",
}
_UNLABELLED: dict[Direction, str] = {
    "causal": "Expect little of semi-supervised learning: how inputs are distributed says nothing of how "
    "they are labelled. Spend on labels and augmentation.",
    "anticausal": "Semi-supervised learning can help: the target shapes how inputs are distributed.",
    "confounded": "Semi-supervised learning can help: the common cause shapes how inputs are distributed.",
    "unrelated": "There is nothing to learn, with labels or without, but for what a selection makes up.",
}
_SHIFTS: dict[Shift, str] = {
    "population": "Other subjects or scenes appear. Reweight or resample, if training covers them.",
    "annotation": "The same input gets another label. Agree on one policy, and relabel a sample.",
    "prevalence": "The classes' shares change. Reweight the classes, or correct the model's prior.",
    "manifestation": "The same class looks different. Weights cannot mend that: label the new domain.",
    "acquisition": "The same scene is captured differently. Augment, harmonise, or adapt to the domain.",
    "selection": "The rows kept are not a random sample. Test on rows that were not filtered.",
}


class Section(NamedTuple):
    title: str
    note: str = ""
    facts: Sequence[tuple[str, str]] = ()
    # The first holds the headers.
    rows: Sequence[Sequence[str]] = ()


def graph_sections(graph: Graph, found: Audit) -> list[Section]:
    shifts = [
        (kind.capitalize(), f"Through {listed(names)}. " * bool(names) + _SHIFTS[kind])
        for kind, names in found.shifts.items()
    ]
    if graph.of_kind("domain"):
        note = "" if shifts else "None: the domain reaches neither the input nor the target."
    else:
        note = "The usual ones for such a task. To see yours, add a domain, with arrows to what it changes."
    sections = [_task(graph, found), Section("Shifts to expect", note, shifts), *map(_paths, found.paths)]
    if found.selections:
        sections.append(
            Section("Selection", facts=[(each.name, _selection(graph, each)) for each in found.selections])
        )
    return sections


def listed(names: Iterable[str], empty: str = "none") -> str:
    return ", ".join(names) or empty


def _task(graph: Graph, found: Audit) -> Section:
    facts = [
        ("Why", _TASKS[found.task].format(input=graph.input, target=graph.target) + "."),
        ("Unlabelled data", _UNLABELLED[found.task]),
    ]
    if found.task_on_truth not in (None, found.task):
        reading = f"As far as {graph.target} equals {graph.truth}, the task is {found.task_on_truth}."
        facts.append(("However", f"{reading} {_UNLABELLED[found.task_on_truth or found.task]}"))
    if graph.leads_to(graph.truth, graph.input) and found.task == "causal":
        facts.append(("Mediator", f"{graph.input} lies between {graph.truth} and {graph.target}."))
    causes = graph.in_order(set(graph.arrows.predecessors(graph.input)))
    if len(causes) > 1:
        facts.append(
            (
                "Shortcuts",
                f"{graph.input} is a collider of {listed(causes)}. A model may take one for another.",
            )
        )
    return Section(f"The task is {found.task}", facts=facts)


def _paths(paths: Paths) -> Section:
    if paths.adjust_for is not None:
        adjustment = listed(paths.adjust_for, "nothing: no back-door path is open")
    else:
        adjustment = "no set of observed variables closes every back-door path"
    facts = [
        ("Confounders", listed(paths.confounders)),
        ("Mediators", listed(paths.mediators)),
        ("Colliders", listed(paths.colliders)),
        ("Adjust for", adjustment),
    ]
    if paths.front_door:
        facts.append(("Front door", f"the effect can still be estimated through {listed(paths.front_door)}"))
    if paths.do_not_adjust_for:
        facts.append(
            ("Do not adjust for", listed(f"{name} ({why})" for name, why in paths.do_not_adjust_for.items()))
        )
    if paths.lasting_selections:
        facts.append(
            ("Bias that remains", f"no adjustment undoes the selection by {listed(paths.lasting_selections)}")
        )
    return Section(f"Between {paths.cause} and {paths.effect}", facts=facts)


def _selection(graph: Graph, selection: Selection) -> str:
    if not selection.depends_on:
        return "Random, so it biases nothing."
    text = f"Depends on {listed(selection.depends_on)}."
    if selection.links:
        pairs = listed(f"{one} with {other}" for one, other in selection.links)
        text += f" Among the rows kept, it links what is otherwise independent: {pairs}."
    learnt = f"P({graph.target} | {graph.input})"
    if selection.harmless_given is None:
        return f"{text} It distorts {learnt}, and no observed variable repairs that."
    if selection.harmless_given:
        return (
            f"{text} It distorts {learnt}, unless the model is also given {listed(selection.harmless_given)}."
        )
    return f"{text} It narrows the inputs, but leaves {learnt} as it is."
