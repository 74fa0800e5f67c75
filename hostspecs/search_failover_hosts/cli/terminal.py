"""Tables and wording for `status`, `doctor` and `keys`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from search_failover import AccountStatus, RoleStatus
from search_failover.hosting import Condition, Outcome, without_controls

_STATES = {
    Condition.READY: ("ready", "green"),
    Condition.SPENT: ("no credit left", "red"),
    Condition.AT_LIMIT: ("local limit reached", "red"),
}
_REASONS = {
    Outcome.AUTH_FAILURE: "refused",
    Outcome.QUOTA_EXHAUSTED: "quota spent",
    Outcome.NETWORK: "unreachable",
}


def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def text(words: str, style: str = "") -> Text:
    """Never markup, and with nothing that a terminal would obey."""
    return Text(without_controls(words), style)


def table(*headings: str) -> Table:
    made = Table(box=None, pad_edge=False, header_style="bold dim", show_header=any(headings))
    for heading in headings:
        # Folding loses nothing, and needs no ellipsis, which not every console has.
        made.add_column(heading, overflow="fold")
    return made


def duration(seconds: float) -> str:
    minutes, seconds = divmod(max(0, round(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "d"), (hours, "h"), (minutes, "m"), (seconds, "s")]
    first = next((place for place, (count, _) in enumerate(parts) if count), None)
    if first is None:
        return "0s"
    return " ".join(f"{count}{unit}" for count, unit in parts[first : first + 2] if count)


def state(subject: AccountStatus | RoleStatus) -> Text:
    if cooling := subject.cooling:
        reason = _REASONS.get(cooling.reason, cooling.reason.replace("_", " "))
        reason, colour = (
            ("key rejected", "red") if subject.condition is Condition.REJECTED else (reason, "yellow")
        )
        return text(f"{reason}, {duration(cooling.seconds_left)} left", colour)
    return text(*_STATES.get(subject.condition, (subject.state, "dim")))
