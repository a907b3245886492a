"""Reaches into the data of a client's file, whose shape cannot be relied on."""

from typing import Any

from wardkeep.documents.syntax import Place

Data = dict[str, Any]


class ShapeError(ValueError):
    """A setting that we must add to is of another type."""

    def __init__(self, place: Place, kind: type) -> None:
        super().__init__(f'"{place[-1]}" should be {"a list" if kind is list else "an object"}; correct it')
        self.place = place


def at(data: Any, place: Place) -> Any:
    """The value at `place`, or None if the data does not reach that far."""
    for key in place:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def made(data: Any, place: Place, kind: type = dict) -> Any:
    """The container at `place`, made if it is not there."""
    for depth, key in enumerate(place, 1):
        wanted = kind if depth == len(place) else dict
        if data.get(key) is None:
            data[key] = wanted()
        data = data[key]
        if not isinstance(data, wanted):
            raise ShapeError(place[:depth], wanted)
    return data


def prune(data: Data, original: Data, place: Place) -> None:
    """Remove the containers along `place` that are empty now and were not there before."""
    while place and at(data, place) in ({}, []) and at(original, place) is None:
        del at(data, place[:-1])[place[-1]]
        place = place[:-1]


def remove(data: Data, original: Data, place: Place) -> None:
    if at(data, place) is not None:
        del at(data, place[:-1])[place[-1]]
        prune(data, original, place[:-1])
