"""The answers that a pull request has paid for."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from app.domain.model import Account
from app.domain.review import Priority
from app.review.model.shapes import Claim


@dataclass(frozen=True)
class Reading:
    """What the model said of one piece."""

    change: str
    verdict: str
    claims: tuple[Claim, ...]


class Memory:
    """After `/review` the round is a new one. Older answers then stand only until new ones replace them."""

    def __init__(self, account: Account, this_round: str) -> None:
        self._account = account
        self._round = this_round
        self._entries = {key: json.loads(text) for key, text in account.answers().items()}

    @property
    def answered(self) -> frozenset[str]:
        return frozenset(self._entries)

    @property
    def settled(self) -> frozenset[str]:
        return frozenset(filter(self.is_settled, self._entries))

    def is_settled(self, key: str) -> bool:
        return key in self._entries and self._entries[key]["round"] == self._round

    def get(self, key: str) -> Any:
        return self._entries[key]["value"] if key in self._entries else None

    def keep(self, values: Mapping[str, object]) -> None:
        entries = {key: {"round": self._round, "value": value} for key, value in values.items()}
        if entries:
            self._account.remember(
                {key: json.dumps(entry, ensure_ascii=False) for key, entry in entries.items()}
            )
            self._entries |= entries

    def reading(self, key: str) -> Reading | None:
        if not (value := self.get(key)):
            return None
        claims = (Claim(**claim | {"priority": Priority(claim["priority"])}) for claim in value["claims"])
        return Reading(value["change"], value["verdict"], tuple(claims))

    def keep_readings(self, readings: Mapping[str, Reading]) -> None:
        self.keep({key: asdict(reading) for key, reading in readings.items()})
