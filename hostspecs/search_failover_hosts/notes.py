"""The kinds of note that only the commands and the settings page raise. Core declares the others."""

from enum import unique

from search_failover.hosting import Kind


@unique
class Advice(Kind):
    """How to get an engine that is missing or out of use."""

    SMART_OFF = "smart search is off; set defaults.smart_search to true"
    INSTALL = "Run: {command}"
    INSTALL_FROM_SOURCE = "In the source folder, run: {command}"
    INSTALL_WITH_UVX = "Add it to what you give uvx, as in: {command}"
    INSTALL_PLUGIN = "Install its plugin, from the folder or package that it came from: {command}"


@unique
class EditMistake(Kind):
    """Why a change to the config or the key file was not made."""

    NOT_EDITABLE = "the settings page cannot change it."
    UNWRITABLE = "Could not write {file}: {why}."
    KEEPS_CHANGING = "{file} keeps changing, so nothing was saved. Try again."
    KEY_TAKEN = "{engine} already has this key, as {label!r}."
    KEY_REJECTED = "{engine} rejected the key, so it was not saved."
    TAKES_NO_KEY = "{engine} takes no key. {hint}"
    NO_SUCH_ENGINE = "none called {word!r} is installed. {hint}"
    ENGINE_NOT_INSTALLED = "{engine} is not installed. {advice}"
    NO_KEY_STORED = "No key is stored for {engine}."
    KEY_IS_ELSEWHERE = "Change an exported key where it is set."
    BAD_LABEL = "use 1 to 60 printable characters, and not the key itself."
    RESERVED_LABEL = "{label!r} is kept for keys from the environment and the config."
    LABEL_TAKEN = "{engine} already has an account called {label!r}."


def code_of(kind: Kind) -> str:
    """The name under which the settings page looks up its own words for this kind."""
    return f"{type(kind).__name__}.{kind.name}".lower()
