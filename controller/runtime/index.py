"""Finding cached objects by something other than their key."""

from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Index(Generic[T]):
    """Most terms have one item, so it holds tuples, which take a quarter of a set's memory."""

    def __init__(self) -> None:
        self._items: dict[Hashable, tuple[T, ...]] = {}

    def get(self, term: Hashable) -> tuple[T, ...]:
        return self._items.get(term, ())

    def move(self, item: T, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
        """Take `item` from under the terms `old`, and put it under `new`."""
        if old == new:
            return
        for term in old:
            if others := tuple(other for other in self._items.pop(term, ()) if other != item):
                self._items[term] = others
        for term in new:
            self._items[term] = (*self.get(term), item)
