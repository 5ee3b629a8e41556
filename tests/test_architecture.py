"""The shape that docs/architecture.md describes. import-linter holds the order of the folders."""

import inspect
import pickle
import subprocess
import sys
import typing
from graphlib import TopologicalSorter

import grimp
import numpy as np
import pytest

import cutline
from cutline.cli.commands.deciding import evaluate
from cutline.data.schema import OPTIONS, SCHEMA_OPTIONS
from cutline.hosts.workspace import Workspace


def test_no_module_imports_itself_by_way_of_others():
    graph = grimp.build_graph("cutline", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


@pytest.mark.parametrize("name", OPTIONS)
def test_a_row_of_the_table_reaches_every_interface(name):
    assert name in inspect.signature(cutline.evaluate).parameters and f"{name}: " in cutline.evaluate.__doc__
    assert (name in [parameter.name for parameter in evaluate.params]) == (name != "rivals")
    is_on_the_form = f'"name":"{name}"' in Workspace().answer("start", {})
    assert is_on_the_form == (name in SCHEMA_OPTIONS and OPTIONS[name].section == "Data")


@pytest.mark.parametrize("kind", [cutline.Evaluation, cutline.OperatingPoint])
def test_what_is_returned_is_exported_and_gives_plain_data(kind):
    members = (getattr(member, "fget", member) for name, member in vars(kind).items() if name[0] != "_")
    hints = " ".join(member.__annotations__["return"] for member in members if inspect.isfunction(member))
    module = vars(inspect.getmodule(kind))
    own = {found for word in hints.replace("[", " ").replace("]", " ").split() if (found := module.get(word))}
    own = {each for each in own - {typing.Any, cutline.Notice} if getattr(each, "__module__", "").startswith("cutline")}
    assert len(own) > 1 and all(each.__name__ in cutline.__all__ and hasattr(each, "to_dict") for each in own)


def test_equal_costs_are_equal():
    assert len({cutline.Cost(fp=1, fn="a"), cutline.Cost(fp=1.0, fn="a"), cutline.Cost(fp=2, fn="a")}) == 2
    assert cutline.Cost(fn=[1, 2]) == cutline.Cost(fn=np.array([1, 2])) != cutline.Cost(fn=[1, 3])


def test_warnings_and_errors_keep_their_codes_and_fields():
    warning = pickle.loads(pickle.dumps(cutline.evaluate([1, 0, 0], [0.1, 0.5, 0.9]).warnings[0]))
    assert (warning.code, warning.fields["auc"]) == ("worse_than_chance", 0) and "worse than chance" in warning
    with pytest.raises(cutline.InputError) as caught:
        cutline.evaluate([1, 0, 0], [0.1, np.nan, 0.9])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.fields["rows"], str(error)) == ("bad_rows", 1, str(caught.value))


def test_a_plain_command_does_not_wait_for_scipy(tmp_path):
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 2000)
    rows = np.column_stack((labels, labels + random.normal(size=2000)))
    np.savetxt(path := tmp_path / "scores.csv", rows, "%g", ",", header="label,score", comments="")
    words = [sys.executable, "-X", "importtime", "-m", "cutline", "eval", path]
    imports = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    assert "polars" in imports and "scipy" not in imports
