import os

import pytest

JIT_IS_OFF = os.environ.get("NUMBA_DISABLE_JIT", "0") != "0"

heavy = pytest.mark.skipif(JIT_IS_OFF, reason="plays too many episodes for the interpreter")
