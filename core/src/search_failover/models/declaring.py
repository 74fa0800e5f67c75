"""Declares the internal values of which a start makes dozens of classes, and a call dozens of instances."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def value(cls: type[T]) -> type[T]:
    """A dataclass that only the type checker keeps frozen, and that is equal only to itself.

    Each method that `dataclass` writes is compiled at import, and a frozen one is slower to make.
    """
    return dataclass(slots=True, eq=False, repr=False, match_args=False)(cls)


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def state(cls: type[T]) -> type[T]:
    """The same, for one that is changed in place."""
    return value(cls)
