import re

from driftsight.audits.causal.graph_file import parse_graph


def graph(arrows, hidden="", selection="", domain="", **more):
    """From arrows such as `z -> x, y; x -> y`. The input is x, and the target y."""
    kinds = {"hidden": hidden, "selection": selection, "domain": domain}
    variables = dict.fromkeys(["x", "y", *re.findall(r"\w+", arrows)], "observed")
    variables |= {name: kind for kind, names in kinds.items() for name in names.split()}
    return parse_graph(
        {"input": "x", "target": "y", "variables": variables, "arrows": arrows.split(";"), **more}
    )
