"""The official episodes, and the papers' cross-validation over their domains."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fstag.core.errors import InputError
from fstag.core.examples import Example
from fstag.core.schema import Episode
from fstag.io.reading import load_episodes

DOMAINS = {"snips": ("We", "Mu", "Pl", "Bo", "Se", "Re", "Cr"), "ner": ("News", "Wiki", "Social", "Mixed")}
OPEN_NER = ("Wiki", "Social")  # the text of the other two may not be redistributed
DOMAIN_NAMES = {
    "We": "Weather",
    "Mu": "Music",
    "Pl": "Playlist",
    "Bo": "Book rating",
    "Se": "Screening search",
    "Re": "Restaurant",
    "Cr": "Creative work",
    "Wiki": "Wiki (GUM)",
    "Social": "Social (WNUT-17)",
}
VALIDATION_EPISODES = 30


class Origin(NamedTuple):
    repository: str
    commit: str
    folder: str


_ORIGINS = {
    "snips": Origin("AtmaHou/PromptSlotTagging", "5926b0f", "original_data/snips"),
    "ner": Origin("Yegiri/FewShotTagging", "56ce660", "ACL2020data"),
}
_FILES = {1: "xval_{0}/{0}_test_{1}.json", 5: "xval_{0}_shot_5/{0}-test-{1}-shot-5.json"}


@dataclass(frozen=True)
class Fold:
    """Tests on one domain, validates on the next, and trains on the rest.

    Args:
        open_only: For NER without News and Mixed. The other open domain is then all there is, so its last episodes
            validate and the others train.
    """

    data: Path
    benchmark: str
    domain: str
    open_only: bool = False

    @property
    def validation_domain(self) -> str:
        return self._others[0]

    def test(self, shots: int) -> list[Episode]:
        return self._episodes(self.domain, shots)

    def validation(self, shots: int = 1) -> list[Episode]:
        episodes = self._episodes(self.validation_domain, shots)
        return episodes[_training_share(episodes) :] if self.open_only else episodes

    def sources(self, shots: int) -> list[Episode]:
        if self.open_only:
            episodes = self._episodes(self.validation_domain, shots)
            return episodes[: _training_share(episodes)]
        return [episode for domain in self._others[1:] for episode in self._episodes(domain, shots)]

    def source_sentences(self) -> list[Example]:
        """Each as often as the source episodes hold it."""
        return [example for episode in self.sources(1) + self.sources(5) for example in episode.support + episode.query]

    def check(self, trains: bool) -> None:
        """Say how to get the files, if one that the run needs is missing."""
        needed = [(domain, shots) for domain in (self.domain, *(self._others if trains else ())) for shots in _FILES]
        missing = [(domain, path) for domain, shots in needed if not (path := self._path(domain, shots)).is_file()]
        if not missing:
            return
        if self.benchmark == "ner" and not any(domain in OPEN_NER for domain, _ in missing):
            raise InputError(f"there is no {missing[0][1]}; without News and Mixed, run the plan ner-open")
        repository, commit, _ = _ORIGINS[self.benchmark]
        clone = shlex.quote(str(self.data / repository))
        raise InputError(
            f"there is no {missing[0][1]}; get the episodes with: "
            f"git clone https://github.com/{repository} {clone} && git -C {clone} checkout {commit}"
        )

    @property
    def _others(self) -> tuple[str, ...]:
        names = OPEN_NER if self.open_only else DOMAINS[self.benchmark]
        place = names.index(self.domain)
        return (*names[place + 1 :], *names[:place])

    def _path(self, domain: str, shots: int) -> Path:
        origin, number = _ORIGINS[self.benchmark], DOMAINS[self.benchmark].index(domain) + 1
        path = self.data / origin.repository / origin.folder / _FILES[shots].format(self.benchmark, number)
        packed = path.with_name(path.name + ".gz")
        return packed if packed.exists() else path

    def _episodes(self, domain: str, shots: int) -> list[Episode]:
        return load_episodes(self._path(domain, shots))


def _training_share(episodes: list[Episode]) -> int:
    return max(len(episodes) // 2, len(episodes) - VALIDATION_EPISODES)
