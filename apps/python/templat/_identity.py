"""Whether stored results are those of a given run.

A run's identity is its model's name and its resolved keys. The content of each file that it reads is among those keys,
as `hash.KEY` or `modelHash`.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ._program import Parameters


@dataclass(frozen=True)
class Difference:
    key: str
    stored: str | None
    wanted: str | None
    file: str = ""
    """The file whose content differs, if that is the difference."""

    def __str__(self) -> str:
        if self.file:
            return f"were made when {self.file} had another content"
        if self.stored is None:
            return f"have no {self.key}, and this command has {self.key} = {self.wanted}"
        if self.wanted is None:
            return f"have {self.key} = {self.stored}, and this command has no {self.key}"
        return f"have {self.key} = {self.stored}, not {self.wanted}"


def _is_digest(key: str) -> bool:
    return key.startswith("hash.") or key == "modelHash"


def keys_of_files(first: Mapping[str, str], second: Mapping[str, str]) -> set[str]:
    """The keys whose files both sides know by their content, so that the paths do not matter."""
    return {"modelFile" if key == "modelHash" else key.removeprefix("hash.")
            for key in first if _is_digest(key) and key in second}


def _file_of(digest: str, parameters: Mapping[str, str]) -> str:
    model = parameters.get("modelFile", "the model")
    named = {"modelHash": f"{model}, or a table of it,", "hash.modelHeaders": f"a header of {model}"}
    return named.get(digest, parameters.get(digest.removeprefix("hash."), f"the file of {digest}"))


def _differences(stored: Mapping[str, str], wanted: Mapping[str, str], free: Collection[str]) -> list[Difference]:
    """Those of settings come first, since another setting may also change what is read of a file."""
    ignored = {*free, *keys_of_files(stored, wanted)}
    keys = [key for key in sorted({*stored, *wanted}) if stored.get(key) != wanted.get(key) and key not in ignored
            and not key.startswith("meanSeries.")]
    # The first release recorded no digests but the model's, so one that is missing shows nothing.
    return [*(Difference(key, stored.get(key), wanted.get(key)) for key in keys if not _is_digest(key)),
            *(Difference(key, stored[key], wanted[key], _file_of(key, wanted))
              for key in keys if _is_digest(key) and key in stored and key in wanted)]


def first_difference(stored: tuple[str, Parameters], wanted: tuple[str, Parameters], free: Collection[str],
                     resolve: Callable[[Parameters], Parameters | None]) -> Difference | None:
    """Between two pairs of a model and its keys. `resolve` gives the keys that the program makes of some settings."""
    if Path(stored[0]).name != Path(wanted[0]).name:
        return Difference("the model", stored[0], wanted[0])
    differences = _differences(stored[1], wanted[1], free)
    if changed := [each for each in differences if None not in (each.stored, each.wanted)]:
        return changed[0]
    if not differences:
        return None
    # A key that only one side has may be a default that another version of the program does not list. Then the
    # stored settings resolve to the wanted ones.
    settings = wanted[1] | {each.key: each.stored for each in differences if each.stored is not None}
    resolved = resolve({key: value for key, value in settings.items()
                        if key not in (each.key for each in differences if each.stored is None)})
    remaining = differences if resolved is None else _differences(resolved, wanted[1], free)
    return remaining[0] if remaining else None
