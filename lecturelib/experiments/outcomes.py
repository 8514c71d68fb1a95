"""What an experiment returns for one learner, and for a list of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from lecturelib._support.tables import name_of, table
from lecturelib.learners.adapter import is_list

if TYPE_CHECKING:
    from lecturelib.figures import Figure


@dataclass(frozen=True, eq=False, repr=False)
class ExperimentResult:
    """The outcome of learning with ``H`` on ``repeats`` samples of size ``n``."""

    H: Any
    n: int
    repeats: int

    @property
    def name(self) -> str:
        """The class or learner."""
        return name_of(self.H)


def setting(n: int, repeats: int) -> str:
    """How much was drawn, in words."""
    return f"{int(repeats)} samples of size n = {int(n)}"


class Row(Protocol):
    """A result that can be one line of a table."""

    @property
    def name(self) -> str: ...
    def summary(self) -> dict[str, float | str]: ...
    def notes(self) -> list[str]: ...


Each = TypeVar("Each", bound=Row)


class Results(list[Each]):
    """A list with one result per learner, all from the same samples. It prints as a table."""

    def __init__(self, results: Iterable[Each] = (), title: str = "") -> None:
        super().__init__(results)
        self.title = title

    def __repr__(self) -> str:
        notes = [note for each in self for note in each.notes()]
        return table(self.title, [(each.name, each.summary()) for each in self], notes)

    __str__ = __repr__

    def plot(self) -> "Figure":
        """The terms, from learner to learner."""
        from lecturelib.figures.plots import comparison

        return comparison(self)


def as_offered(offered: object, results: list[Each], title: str) -> Each | Results[Each]:
    """A list of results for a list of learners, and a single result for a single one."""
    return Results(results, title) if is_list(offered) else results[0]
