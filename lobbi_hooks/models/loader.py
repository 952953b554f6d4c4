"""Reading model files."""

from collections.abc import Container, Iterable
from functools import cached_property
from pathlib import Path

from lobbi_hooks.models.index import Index
from lobbi_hooks.models.schema import AttributeRow, CallRow, Model, TypeRow
from lobbi_hooks.models.validation import parse_model

_HERE = Path(__file__).parent


def built_in() -> list[Model]:
    files = sorted(_HERE.glob("*/*.toml"))
    return [parse_model(f"{f.parent.name}/{f.name}", f.read_text("utf-8")) for f in files]


class Models:
    """The rows of one language, for the libraries that a project uses."""

    def __init__(self, models: Iterable[Model], language: str, used: Container[str]) -> None:
        self.files = [
            model
            for model in models
            if model.language == language
            and (not model.packages or any(package in used for package in model.packages))
        ]

    @cached_property
    def types(self) -> Index[TypeRow]:
        return Index(row for model in self.files for row in model.type)

    @cached_property
    def attributes(self) -> Index[AttributeRow]:
        return Index(row for model in self.files for row in model.attribute)

    @cached_property
    def calls(self) -> Index[CallRow]:
        return Index(row for model in self.files for row in model.call)
