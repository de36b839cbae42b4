"""Copying an environment with its whole state, which Gymnasium's MuJoCo environments leave behind."""

import copy
import copyreg
import io
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import EzPickle

from actionscape.tasks.handle import arrays_of, find_mujoco


@dataclass(frozen=True)
class Packed:
    state: bytes
    #: Classes and functions, left to whoever copies or pickles this: `copy`, `pickle` and `cloudpickle` differ.
    code: list[Any]

    def unpack(self) -> gymnasium.Env:
        unpickler = _Unpickler(io.BytesIO(self.state))
        unpickler.code = self.code
        return unpickler.load()


def pack(env: gymnasium.Env) -> Packed:
    pickler = _Pickler(file := io.BytesIO(), env)
    pickler.dump(env)
    return Packed(file.getvalue(), pickler.code)


@dataclass(frozen=True)
class Edits:
    """Makes further copies of an environment that a user has changed.

    One that cannot be pickled is built anew, and gets the model and the assigned attributes.
    """

    model: mujoco.MjModel | None
    attributes: dict[str, Any]
    whole: Packed | None

    @classmethod
    def of(cls, env: gymnasium.Env, attributes: dict[str, Any]) -> "Edits":
        handle, whole = find_mujoco(env), None
        with suppress(Exception):
            whole = pack(env)
        return cls(copy.copy(handle.model) if handle else None, dict(attributes), whole)

    def __repr__(self) -> str:
        """Equal for equal edits, since that is how setups are compared."""
        numbers = [_numbers(self.model), _numbers(self.model.opt)] if self.model else []
        return f"Edits({zlib.crc32(pickle.dumps(numbers))}, {self.attributes})"

    def __call__(self, build: Callable[[], gymnasium.Env]) -> gymnasium.Env:
        if self.whole:
            env = self.whole.unpack()
            env.unwrapped.render_mode = None
            return env
        env = build()
        for name, value in self.attributes.items():
            env.set_wrapper_attr(name, copy.deepcopy(value))
        if self.model and (handle := find_mujoco(env)):
            for theirs, ours in ((self.model, handle.model), (self.model.opt, handle.model.opt)):
                for name, values in _numbers(theirs).items():
                    if np.shape(values) == np.shape(now := getattr(ours, name)) and not np.array_equal(values, now):
                        setattr(ours, name, values)
        return env


def have_same_model(first: gymnasium.Env, second: gymnasium.Env) -> bool:
    """True also where they have none."""
    if not ((handle := find_mujoco(first)) and (other_handle := find_mujoco(second))):
        return True
    one, other = handle.model, other_handle.model
    pairs = ((_numbers(one), other), (_numbers(one.opt), other.opt))
    return all(np.array_equal(ours[name], getattr(theirs, name), True) for ours, theirs in pairs for name in ours)


def _numbers(struct: Any) -> dict[str, Any]:
    if isinstance(struct, mujoco.MjModel):
        return {name: array for name, array in arrays_of(struct).items() if not name.endswith("adr")}
    return {name: getattr(struct, name) for name in dir(struct) if not name.startswith("_")}


class _Unpickler(pickle.Unpickler):
    code: list[Any]

    def persistent_load(self, index: int) -> Any:
        return self.code[index]


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, env: gymnasium.Env) -> None:
        super().__init__(file)
        self.code: list[Any] = []
        self._handle = handle = find_mujoco(env)
        structs = (handle.model, handle.data) if handle else ()
        self._fields = [(struct, name, array) for struct in structs for name, array in arrays_of(struct).items()]

    def persistent_id(self, obj: Any) -> int | None:
        if not isinstance(obj, type | FunctionType) or not _is_local(obj):
            return None
        self.code.append(obj)
        return len(self.code) - 1

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, np.ndarray) and obj.base is not None:
            # NumPy would copy a view apart from the simulation that it shows.
            for struct, name, array in self._fields:
                if np.may_share_memory(obj, array):
                    offset = obj.ctypes.data - array.ctypes.data
                    return _view, (struct, name, obj.shape, obj.dtype, offset, obj.strides)
        handle = self._handle
        if handle and obj is handle.model and obj is handle.data.model:
            # An `MjData` is pickled with a model of its own.
            return getattr, (handle.data, "model")
        if isinstance(obj, EzPickle) and not (handle and handle.is_dm_control):
            # It would be built anew. Shimmy's is too, but around a copy of all the state.
            return _with_attributes(obj, vars(obj))
        if isinstance(obj, EnvSpec) and callable(obj.entry_point):
            # `pickle` cannot name a lambda, nor Shimmy's local function.
            return _with_entry_point, (replace(obj, entry_point=None),)
        if type(obj).__name__ == "MujocoRenderer":
            # It opens a window or a context again when it needs one.
            return _with_attributes(obj, vars(obj) | {"viewer": None, "_viewers": {}})
        return NotImplemented


def _is_local(code: Any) -> bool:
    return code.__module__ == "__main__" or "<" in code.__qualname__


def _view(struct: Any, name: str, shape: tuple, dtype: np.dtype, offset: int, strides: tuple) -> np.ndarray:
    return np.ndarray(shape, dtype, getattr(struct, name), offset, strides)


def _with_entry_point(spec: EnvSpec) -> EnvSpec:
    return replace(spec, entry_point=gymnasium.registry.get(spec.id, spec).entry_point)


def _with_attributes(obj: Any, attributes: dict[str, Any]) -> tuple:
    return copyreg.__newobj__, (type(obj),), attributes, None, None, _set_attributes  # type: ignore[attr-defined]


def _set_attributes(obj: Any, attributes: dict[str, Any]) -> None:
    vars(obj).update(attributes)
