"""NumPy's own tests of its nan functions, with ours in their place."""

import importlib
import re
import types
import warnings
from unittest import mock

import numpy as np
import pytest

import truefold as tf

OURS = {name: getattr(tf, name) for name in tf.__all__ if name.startswith("nan")}

# The tests that must fail, and why.
EXCEPTIONS = {
    r"test_object_array|test_nanfunc\w*\[.*-O\]": "truefold refuses arrays of objects",
    r"test_nanfunc_ddof\[nanstd-1d-[fF]\]": "it wants NumPy's last bit, and ours is nearer",
    r"test_signature_match": "truefold's functions have more keywords, such as comm",
}

with mock.patch.multiple(np, **OURS), warnings.catch_warnings():
    warnings.simplefilter("ignore", pytest.PytestUnknownMarkWarning)
    suite = importlib.import_module("numpy.lib.tests.test_nanfunctions")
suite.np = types.SimpleNamespace(**{**{name: getattr(np, name) for name in np.__all__}, **OURS})

# The others test functions that truefold lacks.
for group in ("MinMax", "ArgminArgmax", "NumberTypes", "SumProd", "MeanVarStd"):
    globals()[f"Test{group}"] = getattr(suite, f"TestNanFunctions_{group}")
TestSignatures = suite.TestSignatureMatch


@pytest.fixture(autouse=True)
def expect_exceptions(request):
    if re.search("nan(cum|median|percentile|quantile)", request.node.name):
        pytest.skip("truefold has no such function")
    for pattern, reason in EXCEPTIONS.items():
        if re.search(pattern, request.node.nodeid):
            request.applymarker(pytest.mark.xfail(reason=reason))


def test_the_suite_calls_truefold():
    assert suite.np.nanmean is tf.nanmean
    assert tf.nanvar in suite.TestNanFunctions_MeanVarStd.nanfuncs
