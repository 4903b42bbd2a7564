"""Per-frame OOD scores on photos, with defaults. Usage: python -m benchmarks.ood DATA [ENCODER]

Scores are fitted and searched on scenes/reference and the even objects, and reported on scenes/traffic and
the odd objects.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import print_table
from driftsight.detectors.ood.catalogue import ONLINE_SCORES
from driftsight.detectors.ood.separation import Roc, resampled_measures
from driftsight.features.frames import Frame
from driftsight.models.odin_search import OFFLINE_SCORES, odin_scores
from driftsight.monitor.evaluation import online_scores, summarise
from driftsight.monitor.evaluation_results import Estimate
from driftsight.monitor.evaluation_study import Study, Subject
from driftsight.monitor.results import Progress
from driftsight.settings import STOCK_ENCODER, EncoderOptions
from driftsight.synthetic.perturbations import PERTURBATIONS

SIZE = (160, 160)
KNOWN_CLASSES = 4
CHANGES = ("blur", "noise", "jpeg")
THESIS_ONLINE = ("msp", "temperature", "max-logit", "oodl")
THESIS = (*THESIS_ONLINE, *OFFLINE_SCORES)
PROGRESS = Progress()


def load(paths):
    pictures = (Image.open(path).convert("RGB").resize(SIZE, Image.Resampling.BILINEAR) for path in paths)
    return [Frame(str(path), one, folder=path.parent) for path, one in zip(paths, pictures, strict=True)]


def split(frames, known):
    return [[frame for frame in frames if (frame.folder.name in known) == wanted] for wanted in (True, False)]


def read_sets(subject, inliers, unseen, objects):
    sources = {"known classes": inliers, "unseen classes": unseen, "objects": objects}
    for at, name in enumerate(CHANGES):
        sources[name] = [PERTURBATIONS[name](frame.content) for frame in inliers[at :: len(CHANGES)]]
    return [subject.read(name, source, PROGRESS) for name, source in sources.items()]


def make_study(photos, known, options):
    (healthy, others), (traffic, unseen) = split(photos["reference"], known), split(photos["traffic"], known)
    subject = Subject.fit([frame for at, frame in enumerate(healthy) if at % 5], options, PROGRESS)
    search = read_sets(subject, healthy[::5], others[::5], photos["objects"][::2])
    return Study(subject, search, read_sets(subject, traffic, unseen, photos["objects"][1::2]))


def evaluate(study, online):
    return summarise(
        study, [*online_scores(study, online, PROGRESS), *odin_scores(study, OFFLINE_SCORES, PROGRESS)]
    )


def lead(ours, theirs, sets):
    """The difference in mean AUROC over `sets`, with a paired interval."""

    def aurocs(result):
        pairs = [(result.scored.scores[0], result.scored.scores[at]) for at in sets]
        draws = [resampled_measures(*pair, seed)[:, 0] for seed, pair in enumerate(pairs)]
        return np.append(np.mean([Roc.of(*pair).auroc for pair in pairs]), np.mean(draws, axis=0))

    value, *draws = aurocs(ours) - aurocs(theirs)
    return Estimate(value, *np.quantile(draws, [0.025, 0.975]))


def compare(study):
    everything = evaluate(study, ONLINE_SCORES)
    print_table(["Fact", "Value"], [*everything.facts.items(), *everything.skipped])
    rows = [
        [
            everything.title_of(each),
            *(column["auroc"] for column in [*each.by_set, each.mean]),
            each.scored.settings,
        ]
        for each in everything.results
    ]
    print_table(["Score", *everything.ood_sets, "mean", "settings"], rows)

    ours = next(each for each in everything.results if each.scored.name == everything.default_score)
    theirs = [each for each in everything.results if each.scored.name in THESIS]
    on_unseen = max(theirs, key=lambda each: each.by_set[0]["auroc"].value)
    specialist = evaluate(Study(study.subject, study.search[:2], study.reported[:2]), THESIS_ONLINE).results[
        0
    ]
    rivals = {
        "mean": (theirs[0], range(1, len(study.reported))),
        "unseen classes": (on_unseen, [1]),
        "unseen classes, searched on them alone": (specialist, [1]),
    }
    rows = [[name, rival.scored.name, lead(ours, rival, sets)] for name, (rival, sets) in rivals.items()]
    print_table(["AUROC on", "Best of the thesis's six", "The default's lead"], rows)


def main(data, encoder=STOCK_ENCODER):
    patterns = {
        "reference": "scenes/reference/*/*",
        "traffic": "scenes/traffic/*/*",
        "objects": "objects/*/*",
    }
    photos = {name: load(sorted(Path(data).glob(pattern))) for name, pattern in patterns.items()}
    classes = sorted({frame.folder.name for frame in photos["reference"]})
    compare(make_study(photos, classes[:KNOWN_CLASSES], EncoderOptions(encoder=encoder, threads=1)))


if __name__ == "__main__":
    main(*sys.argv[1:])
