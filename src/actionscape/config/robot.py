"""The key `robot`: a model file, and what the file may leave open."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from actionscape.config.fields import Listed, Nullable, Numbers, Positive, Real, Section, Text


def _path(value: Any) -> Any:
    return str(value).strip() if isinstance(value, str) or hasattr(value, "__fspath__") else value


class RobotSettings(Section):
    #: A path, `menagerie:NAME` or `menagerie:NAME/ENTRY`.
    file: Annotated[str, BeforeValidator(_path), Field(min_length=1)]
    #: A keyframe's name, or positions by joint, which are laid over the default pose.
    pose: Annotated[dict[Text, Real] | Text | None, Nullable] = None
    hand: Annotated[Text | None, Nullable] = None
    joints: Annotated[Annotated[list[Text], Field(min_length=1), Listed] | None, Nullable] = None
    torque_limit: Annotated[Annotated[list[Positive], Field(min_length=1), Numbers] | None, Nullable] = None
    timestep: Annotated[Annotated[Real, Field(ge=1e-5, le=0.1)] | None, Nullable] = None

    @model_validator(mode="before")
    @classmethod
    def _only_a_file(cls, data: Any) -> Any:
        return data if isinstance(data, dict | RobotSettings) else {"file": data}
