"""A long list is shown a page at a time."""

from typing import TypeVar

T = TypeVar("T")


def paged(items: list[T], page: int, size: int) -> tuple[list[T], int, int]:
    """Gives the items of the nearest page that exists, its number from 1, and how many pages there are."""
    pages = max(1, -(-len(items) // size))
    page = min(max(1, page), pages)
    return items[(page - 1) * size : page * size], page, pages
