"""What `help` says of each public class is complete, and its example runs."""

import doctest
import inspect
import re

import pandas as pd
import pytest
from methods.discovery import PUBLIC, every_method, seeded
from samples import blobs


def entries(documented, heading):
    """The `name : type` lines of a section that have a description below them."""
    after = inspect.getdoc(documented).partition(f"{heading}\n{'-' * len(heading)}\n")[2]
    return dict(re.findall(r"^(\w+) : (.+)\n    \S", after.partition("\n\n")[0], re.MULTILINE))


@pytest.mark.parametrize("public", PUBLIC)
def test_every_parameter_is_described_with_its_default(public):
    described, parameters = entries(public, "Parameters"), inspect.signature(public).parameters
    assert list(described) == list(parameters)
    for name, parameter in parameters.items():
        if parameter.default is not parameter.empty:
            assert described[name].replace('"', "'").endswith(f", default={parameter.default!r}")


@every_method
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_fitted_attribute_is_described(estimator):
    model = seeded(estimator, 0).fit(pd.DataFrame(blobs(60, 3)[0], columns=list("abc")))
    fitted = {name for name in dir(model) if name.endswith("_") and not name.startswith("_")}
    assert set(entries(type(model), "Attributes")) == fitted


@pytest.mark.parametrize("public", PUBLIC)
def test_the_example_runs(public):
    example = doctest.DocTestParser().get_doctest(public.__doc__, {}, public.__name__, None, 0)
    outcome = doctest.DocTestRunner(verbose=False).run(example)
    assert outcome.attempted
    assert not outcome.failed
