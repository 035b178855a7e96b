"""Turns a formula written for NumPy into Painless, so that each formula exists once.

Pass `Painless` values where a formula expects arrays, and it returns its own source code.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

_UFUNCS = {
    "add": "(%s + %s)",
    "subtract": "(%s - %s)",
    "multiply": "(%s * %s)",
    "divide": "(%s / %s)",
    "maximum": "Math.max(%s, %s)",
    "minimum": "Math.min(%s, %s)",
    "square": "Math.pow(%s, 2)",
    "power": "Math.pow(%s, %s)",
    "sign": "Math.signum(%s)",
    "log": "Math.log(%s)",
    "log2": "(Math.log(%s) / Math.log(2))",
}


@dataclass(frozen=True, eq=False)
class Painless(NDArrayOperatorsMixin):
    """An expression of type double, with `{}` where each of `values` goes."""

    template: str
    values: tuple[float, ...] = ()

    @staticmethod
    def of(operand: "Painless | float") -> "Painless":
        if isinstance(operand, Painless):
            return operand
        # Statistics are NumPy scalars. As parameters, they let every term share one compiled script.
        if isinstance(operand, np.generic | np.ndarray):
            return Painless("(double) params.{}", (float(operand),))
        return Painless(repr(float(operand)))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **_: Any) -> "Painless":
        operands = [Painless.of(operand) for operand in inputs]
        template = _UFUNCS[ufunc.__name__] % tuple(operand.template for operand in operands)
        return Painless(template, sum((operand.values for operand in operands), ()))

    def script(self) -> dict[str, Any]:
        """The `script` object of a request."""
        params = {f"p{place}": value for place, value in enumerate(self.values)}
        source = self.template.format(*params)
        return {"source": source, "params": params} if params else {"source": source}
