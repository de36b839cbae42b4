import importlib
import inspect
import pkgutil
import sys

import actionscape
from actionscape.runtime.deferred import Deferred, deferred


def test_a_module_loads_at_its_first_use(tmp_path, monkeypatch):
    (tmp_path / "late.py").write_text("NUMBER = 3\ndef twice(x): return 2 * x")
    monkeypatch.syspath_prepend(tmp_path)
    with deferred():
        import late
        from late import twice
    assert "late" not in sys.modules
    assert (late.NUMBER, twice(x=4)) == (3, 8)


def test_only_modules_functions_and_classes_are_deferred():
    names = [one.name for one in pkgutil.walk_packages(actionscape.__path__, "actionscape.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    found = [pkgutil.resolve_name(value._reference) for value in values if isinstance(value, Deferred)]
    assert len(found) > 50
    assert all(inspect.ismodule(one) or callable(one) for one in found)
