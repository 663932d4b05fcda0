from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest

from skelexp.errors import ConfigError
from skelexp.options import Between, Options


@dataclass(kw_only=True)
class Mine(Options):
    order: Literal[1, 2] = 1
    share: Literal["auto"] | Annotated[float, Between(0, 1)] = "auto"
    sizes: Sequence[int] = ()
    noted: Annotated[int, "a remark"] = 0
    place: Path | None = None
    then: Callable[[float], float] = abs


def test_numpys_numbers_and_any_annotation_are_accepted():
    assert Mine(order=np.int64(2), share=np.float32(0.5), sizes=[np.int8(3)], place=Path()).order == 2


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("order", 3, "1 or 2"),
        ("share", float("nan"), "auto or a number from 0 to 1"),
        ("share", True, "auto or a number from 0 to 1"),
        ("sizes", [1.5], "a list [a,b,...], each a whole number"),
        ("noted", "x", "a whole number"),
        ("place", 3, "a Path or null"),
        ("then", 3, "a Callable"),
    ],
)
def test_a_wrong_value_is_told_what_it_must_be(name, value, words):
    with pytest.raises(ConfigError) as refusal:
        Mine(**{name: value})
    assert str(refusal.value) == f"{name} must be {words}, not {value!r}"
