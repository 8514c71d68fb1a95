"""When a subclass overrides a formula, drop the closed forms that it inherited."""

from inspect import getattr_static
from typing import ClassVar


class HasShortcuts:
    """A base for classes whose methods may be replaced by closed forms or batched versions.

    A class lists in ``shortcuts`` the methods that stand for each of its formulas, and gives
    them general definitions. A subclass that overrides a formula gets those general ones
    back, in place of any special ones that it would have inherited.

    >>> class Power(HasShortcuts):
    ...     shortcuts = {"value": ("slope",)}
    ...     def value(self, t): ...
    ...     def slope(self, t): return "by differences"
    >>> class Square(Power):
    ...     def value(self, t): return t**2
    ...     def slope(self, t): return 2 * t
    >>> class Cube(Square):
    ...     def value(self, t): return t**3
    >>> Square().slope(5), Cube().slope(5)
    (10, 'by differences')
    """

    shortcuts: ClassVar[dict[str, tuple[str, ...]]] = {}

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)

        def distance(name: str) -> int:
            return next(i for i, base in enumerate(cls.__mro__) if name in vars(base))

        for base in cls.__mro__[:0:-1]:
            for formula, names in vars(base).get("shortcuts", {}).items():
                for name in names:
                    if distance(formula) < distance(name) < cls.__mro__.index(base):
                        setattr(cls, name, getattr_static(base, name))


def is_plain(instance: object, base: type) -> bool:
    """Whether ``instance`` keeps the ``__call__`` of ``base``, and does not override it."""
    return type(instance).__call__ is base.__call__
