"""How every kernel is compiled. Importing this loads Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compiled on first use, free of the GIL, and cached wherever Numba can write."""
    compiled: Any = numba.njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
        compiled.enable_caching()
    return cast("Callable[..., Any]", compiled)
