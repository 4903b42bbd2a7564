"""Merges flags, variables and the YAML file, and turns a bad value into one clear message."""

import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import (
    ValidationError,
)
from pydantic_settings import EnvSettingsSource

from driftsight.errors import DriftsightError
from driftsight.files import read_text
from driftsight.settings.merged import Settings
from driftsight.settings.options import Options

OptionsT = TypeVar("OptionsT", bound=Options)


def validated(model: type[OptionsT], values: dict[str, Any]) -> OptionsT:
    try:
        return model(**values)
    except ValidationError as error:
        # Values are left out, since they may be secrets.
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise DriftsightError(f"{message}.") from None
        name = str(problem["loc"][0]).replace("_", "-")
        if problem["type"] == "extra_forbidden":
            raise DriftsightError(f"There is no setting {name!r}.") from None
        raise DriftsightError(f"Bad value for the setting {name}: {message}.") from None


def load_settings(flags: dict[str, Any], config: Path | None) -> Settings:
    """Flags come before variables, and those before the file."""
    return validated(
        Settings, (_read_config(config) if config else {}) | EnvSettingsSource(Settings)() | flags
    )


class _ConfigLoader(yaml.BaseLoader):
    """Leaves values as text, like flags: YAML's own rules make `no` a boolean and `010` the number 8."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(
                problem="a setting is given twice below here", problem_mark=node.start_mark
            )
        return {key: value for key, value in mapping.items() if value not in ("", "~", "null")}


def _read_config(path: Path) -> dict[str, Any]:
    try:
        values = yaml.load(read_text(path), _ConfigLoader) or {}
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise DriftsightError(f"{path}{line}: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise DriftsightError(f"{path} is not YAML.") from None
    if not isinstance(values, dict):
        raise DriftsightError(f"{path} must hold one setting per line, as in `port: 8000`.")
    return {re.sub(r"[- ]", "_", name.lower()): value for name, value in values.items()}
