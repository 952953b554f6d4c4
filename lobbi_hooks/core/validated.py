"""Records that pydantic validates, but that can be read back from the cache without it.

Importing pydantic would be a tenth of every commit's time.
"""

import copy
from collections.abc import Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def setting(default: Any, description: str | None = None, **bounds: float) -> Any:
    """A field that takes no other type: `true` and `"2"` are not numbers."""
    if isinstance(default, list | dict):
        shown = {"description": description, "json_schema_extra": {"default": default}}
        return field(default_factory=type(default), metadata=shown)
    return field(default=default, metadata={"description": description, "strict": True, **bounds})


class Validated:
    """A base for frozen dataclasses, with the methods of a pydantic model."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}

    def __init__(self, **values: Any) -> None:
        vars(self).update(vars(self.model_validate(values)))

    @classmethod
    def model_validate(cls, table: object) -> Self:
        record: Self = _adapter(cls).validate_python(table)
        return record

    @classmethod
    def model_validate_json(cls, text: str | bytes) -> Self:
        record: Self = _adapter(cls).validate_json(text)
        return record

    @classmethod
    def model_json_schema(cls, **options: Any) -> dict[str, Any]:
        return _adapter(cls).json_schema(**options)

    def model_dump(self, **options: Any) -> Any:
        return _adapter(type(self)).dump_python(self, **options)

    def model_dump_json(self, **options: Any) -> str:
        return _adapter(type(self)).dump_json(self, **options).decode()

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        changed = copy.deepcopy(self) if deep else copy.copy(self)
        vars(changed).update(update or {})
        return changed


def _adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
