import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


class WithoutOnnxRuntime:
    """The last of the import finders. It skips the test, doctest or page of the docs that imports onnxruntime."""

    def find_spec(self, name, path, target=None):
        if name == "onnxruntime":
            pytest.skip(
                "onnxruntime has no build for this Python: use that of .python-version", allow_module_level=True
            )


if sys.version_info >= (3, 15):
    sys.meta_path.append(WithoutOnnxRuntime())


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds uci-drift, twin-arrays and recordings."""
    if not os.environ.get("DRIFTNOSE_DATA"):
        pytest.skip("set DRIFTNOSE_DATA to the folder of real measurements")
    return Path(os.environ["DRIFTNOSE_DATA"]).resolve()
