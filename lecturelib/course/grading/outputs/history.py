"""The record as a table: who did what, and when."""

import itertools
from collections.abc import Iterator

from lecturelib.course.grading.outputs.gradebook import Rows
from lecturelib.course.grading.record import Item, Record


def history(record: Record) -> Rows:
    """The rows of ``history.csv``."""
    yield "time", "by", "what", "student", "exercise", "value", "from"
    downloads = itertools.count(1)
    for item in record.items:
        for row in _events(item, downloads):
            yield item["time"], item["by"], *row, item.get("source", item.get("name", ""))


def _events(item: Item, downloads: Iterator[int]) -> Iterator[tuple[object, ...]]:
    match item["kind"]:
        case "mark":
            where = item["submission"], item["exercise"]
            if "points" in item:
                points, worth = item["points"], item["out of"]
                yield (
                    "mark",
                    *where,
                    "removed" if points is None else f"{points:g} out of {worth:g}",
                )
            if "comment" in item:
                yield "comment", *where, item["comment"] or "removed"
        case "decision":
            yield item["field"], item["submission"], "", item["value"] or "removed"
        case "download":
            yield (
                f"download {next(downloads)}",
                "",
                "",
                f"{len(item['submissions'])} submissions",
            )
        case "edit":
            yield "edited", "", item["exercise"], item["choice"]
        case "option":
            yield item["option"], "", "", str(item["value"])
        case "totals":
            yield from (("total", name, "", total) for name, total in item["totals"].items())
        case "roster" | "set":
            yield item["kind"], "", "", ""
