"""The kinds of value in a config, read as people type them, and the base of its sections."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    model_validator,
)

from actionscape.config.reading import Unquoted, number
from actionscape.errors import InputError, unknown

Schema = TypeVar("Schema", bound=BaseModel)


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    if not isinstance(value, str):
        return value
    if value.startswith("lin_"):
        raise ValueError(f"write RL Zoo's {value} as {{start: {value.removeprefix('lin_')}, end: 0}}")
    if (found := number(value.strip())) is None:
        raise ValueError(f"should be a number such as 200000, 200_000, 2e5 or 0.5, not {value!r}")
    return found


def _whole(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.strip()):
        raise ValueError(f"{value} is ambiguous; write {value.replace('.', '_')} or {value.partition('.')[0]}")
    return _number(value)


def _list(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return value if isinstance(value, list) else [value]


def as_numbers(value: Any) -> Any:
    # Not split at commas: "1,5" may be one number or two.
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else [value]


def _text(value: Any) -> Any:
    return str(value).strip() if isinstance(value, str) else value


def _nothing(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in ("", "null", "none", "~") else value


def folder_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if not re.fullmatch(r"[^\W_][\w .+-]{0,79}", name):
        raise ValueError(
            f"{name!r} must work as one folder's name: a letter or digit, then up to 79 of those, spaces or _ . + -"
        )
    return name


def one_of(*names: str) -> Any:
    """One of these names, in any case."""

    def match(value: Any) -> str:
        by_lower_case = {name.lower(): name for name in names}
        key = str(value).strip().lower().removeprefix("torch.").removeprefix("nn.").removeprefix("optim.")
        if key not in by_lower_case:
            raise ValueError(unknown("value", value, names))
        return by_lower_case[key]

    return BeforeValidator(match)


Whole = Annotated[int, BeforeValidator(_whole)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_number)]
Positive = Annotated[Real, Field(gt=0)]
Share = Annotated[Real, Field(ge=0, le=1)]
Text = Annotated[str, BeforeValidator(_text)]
Label = Annotated[Text, AfterValidator(folder_name)]
Seeds = Annotated[Whole, Field(ge=1, le=1000)]
Nullable = BeforeValidator(_nothing)
Numbers = BeforeValidator(as_numbers)
Listed = BeforeValidator(_list)


class Section(BaseModel):
    """A default is the value under which results were made before the setting existed, so it never changes."""

    # Most jobs validate nothing.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    #: Under which it stands, for a section that a definition brings.
    key: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict) and cls.model_config["extra"] == "forbid":
            for key in data:
                if key not in cls.model_fields:
                    from actionscape.config.schema import elsewhere

                    raise ValueError(elsewhere(key) or unknown("key", key, cls.model_fields))
        return data

    def section(self, kind: "type[Kind]") -> "Kind":
        return getattr(self, kind.key)


Kind = TypeVar("Kind", bound=Section)


class SeededSection(Section):
    """Of work that may be limited to the first few seeds."""

    seeds: Annotated[Seeds | None, Nullable] = None


def with_sections(kinds: Iterable[type[Section] | None]) -> Any:
    """A base class with a field for each of these sections."""
    fields: dict[str, Any] = {kind.key: (kind, kind.model_construct()) for kind in kinds if kind}
    return create_model("Sections", __base__=Section, **fields)


def validated(schema: type[Schema], data: Mapping[str, Any], where: str = "") -> Schema:
    try:
        return schema.model_validate(data)
    except ValidationError as errors:
        # Of a union's complaints, take the one from the member that the input was meant for.
        problems = errors.errors()
        first = min(problems[:2], key=lambda p: p["type"].endswith("_type") and p["loc"][:1] == problems[0]["loc"][:1])
        keys, value = [], data
        for key in first["loc"]:
            # Pydantic also lists the members of unions, which are no keys.
            if (isinstance(value, Mapping) and key in value) or (isinstance(value, list) and isinstance(key, int)):
                keys.append(f"[{key}]" if isinstance(value, list) else f".{key}")
                value = value[key]  # type: ignore[index]
        message = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        given = first["input"] if isinstance(first["input"], Unquoted) else repr(first["input"])
        if first["type"] == "missing":
            message = f"the key {first['loc'][-1]!r} is missing"
        elif first["type"] in ("model_type", "dict_type"):
            message = f"should be keys with values, not {given}"
        elif first["type"] == "string_type" and first["input"] is None:
            message = "has no value; if null is meant as text, put it in quotes"
        elif first["type"] != "value_error":
            message += f", not {given}"
        raise InputError(f"{(where + ''.join(keys)).lstrip('.') or 'top level'}: {message}") from None
