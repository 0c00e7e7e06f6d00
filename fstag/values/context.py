"""What a reading depends on besides its own words."""

from dataclasses import dataclass
from datetime import date, datetime, time

Now = datetime | date | str | None


@dataclass(frozen=True)
class Context:
    now: datetime
    locale: str | None


def make_context(now: Now = None, locale: str | None = None, document: str = "") -> Context:
    if isinstance(now, str):
        now = datetime.fromisoformat(now)
    if now is not None and not isinstance(now, datetime):
        now = datetime.combine(now, time())
    return Context(now or datetime.now(), locale)
