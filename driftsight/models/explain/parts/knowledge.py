"""A class's visible parts (Garcea 2023, section 3.3.2)."""

from dataclasses import dataclass
from pathlib import Path

from driftsight.errors import DriftsightError
from driftsight.knowledge.wordnet import DEFAULT_FOLDER, Sense, WordNet
from driftsight.models.explain.parts.knowledge_file import BUILT_IN, read_knowledge
from driftsight.models.explain.parts.names import spelled


@dataclass(frozen=True)
class KnownParts:
    # One word or phrase for the class, to search with.
    name: str
    parts: list[str]
    # The class whose parts these are: itself, or a broader one.
    holder: str
    # What the class was taken to mean, if the file does not list it.
    sense: Sense | None = None
    # WordNet's own parts may be hidden ones, such as a car's engine.
    from_wordnet: bool = False


def visible_parts(
    class_name: str, knowledge_file: Path | None = None, wordnet: Path | None = None
) -> list[str]:
    return look_up(class_name, knowledge_file, wordnet).parts


def look_up(class_name: str, knowledge_file: Path | None = None, wordnet: Path | None = None) -> KnownParts:
    """From the file; else from the nearest broader class in the file; else from WordNet's own parts."""
    known, name = read_knowledge(knowledge_file or BUILT_IN), spelled(class_name)
    first_word = name.partition(",")[0].strip()
    if listed := next((each for each in (name, first_word) if each in known), None):
        return KnownParts(first_word, known[listed], listed)

    way_out = "List its parts in a file for --knowledge, as in `car: [wheel, door]`."
    try:
        words = WordNet(wordnet or DEFAULT_FOLDER)
    except DriftsightError as error:
        raise DriftsightError(f"The knowledge file does not list {class_name!r}. {error}") from None
    if not (senses := words.likely_senses(name)):
        raise DriftsightError(f"Neither the knowledge file nor WordNet has {class_name!r}. {way_out}")
    # In the file, a word stands for its commonest sense: a freight car gets no bumper.
    by_sense = {sense: parts for key, parts in known.items() for sense in words.likely_senses(key)[:1]}
    found = [_inherited(sense, by_sense, words) or _meronyms(sense, words) for sense in senses]
    if len({tuple(each.parts) if each else () for each in found}) > 1:
        choices = "".join(f"\n  {sense}" for sense in senses)
        raise DriftsightError(f"{class_name!r} has several meanings. Name one by its id:{choices}")
    if not found[0]:
        raise DriftsightError(f"No parts are known of {class_name!r}, or of a broader class. {way_out}")
    return found[0]


def _inherited(sense: Sense, by_sense: dict[Sense, list[str]], words: WordNet) -> KnownParts | None:
    holder = next((each for each in words.lineage(sense) if each in by_sense), None)
    return KnownParts(_name(sense), by_sense[holder], _name(holder), sense) if holder else None


def _meronyms(sense: Sense, words: WordNet) -> KnownParts | None:
    for holder in words.lineage(sense):
        parts = [] if holder.is_most_general else [part for part in words.parts(holder) if part.is_thing]
        inside = {inner for part in parts for inner in words.inner_parts(part)}
        if outer := [_name(part) for part in parts if part not in inside]:
            return KnownParts(
                _name(sense), list(dict.fromkeys(outer)), _name(holder), sense, from_wordnet=True
            )
    return None


def _name(sense: Sense) -> str:
    return spelled(sense.words[0])
