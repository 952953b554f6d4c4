"""Records that pydantic validates, but that can be read back from the cache without it.

Importing pydantic would be a tenth of every commit's time.
"""

import builtins
import copy
import json
from collections.abc import Iterator, Mapping
from dataclasses import field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import msgspec

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic.fields import FieldInfo


def setting(default: Any, description: str | None = None, **bounds: float) -> Any:
    """A field that takes no other type: `true` and `"2"` are not numbers."""
    if isinstance(default, list | dict):
        shown = {"description": description, "json_schema_extra": {"default": default}}
        return field(default_factory=type(default), metadata=shown)
    return field(default=default, metadata={"description": description, "strict": True, **bounds})


class _Fields:
    def __get__(self, _: object, kind: Any) -> dict[str, "FieldInfo"]:
        from pydantic.fields import FieldInfo

        described = FieldInfo.from_annotated_attribute
        return {one.name: described(cast("Any", one.type), one) for one in fields(kind)}


class Validated:
    """A base for frozen dataclasses, with the methods of a pydantic model."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}
    __dataclass_fields__: ClassVar[builtins.dict[str, Any]]  # `dict` is a method here
    model_config = __pydantic_config__ | {"frozen": True, "strict": True}
    model_extra = None
    model_fields = _Fields()

    def __init__(self, **values: Any) -> None:
        vars(self).update(vars(self.model_validate(values)))

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return ((name, getattr(self, name)) for name in self.__dataclass_fields__)

    @property
    def model_fields_set(self) -> set[str]:
        """A field that is set to its default counts as not set."""
        return set(self.model_dump(exclude_defaults=True))

    @classmethod
    def model_construct(cls, _fields_set: set[str] | None = None, **values: Any) -> Self:
        """Without validation."""
        return msgspec.convert({}, cls).model_copy(update=values)

    @classmethod
    def model_validate(cls, obj: object, **options: Any) -> Self:
        options.pop("strict", None)  # each field is, and no table could be read if the record were
        record: Self = _adapter(cls).validate_python(obj, **options)
        return record

    @classmethod
    def model_validate_json(cls, json_data: str | bytes, **options: Any) -> Self:
        record: Self = _adapter(cls).validate_json(json_data, **options)
        return record

    @classmethod
    def model_validate_strings(cls, obj: Any, **options: Any) -> Self:
        record: Self = _adapter(cls).validate_strings(obj, **options)
        return record

    @classmethod
    def model_json_schema(cls, **options: Any) -> builtins.dict[str, Any]:
        return _adapter(cls).json_schema(**options)

    def model_dump(self, **options: Any) -> Any:
        return _adapter(type(self)).dump_python(self, **_by_defaults(options))

    def model_dump_json(self, **options: Any) -> str:
        return _adapter(type(self)).dump_json(self, **_by_defaults(options)).decode()

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        changed = copy.deepcopy(self) if deep else copy.copy(self)
        vars(changed).update(update or {})
        return changed

    # pydantic's older names.
    construct, parse_obj, parse_raw = model_construct, model_validate, model_validate_json
    copy, dict, json, schema = model_copy, model_dump, model_dump_json, model_json_schema
    validate = model_validate

    @classmethod
    def parse_file(cls, path: str | Path) -> Self:
        return cls.model_validate_json(Path(path).read_bytes())

    @classmethod
    def schema_json(cls, **options: Any) -> str:
        return json.dumps(cls.model_json_schema(), **options)


def _by_defaults(options: dict[str, Any]) -> dict[str, Any]:
    return options | {"exclude_defaults": True} if options.get("exclude_unset") else options


def _adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
