"""Has LLVM optimize a kernel and the functions that it calls once, and together.

numba optimizes each function and makes its machine code, and then does so again within each caller.
That is half of the time for which a first run waits. This module avoids it through numba's internal
classes, so `gazelab.kernels` imports it only with a release of numba that it was tested on.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite.binding import Linkage
from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import InlineOverloads, NopythonRewrites
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import lower_builtin

_NUMBERS = types.Number, types.Boolean, types.Omitted


class _Kernel(JITCodeLibrary):
    """The code of a kernel, with its own copy of each function that it calls.

    A shared copy would be that of whichever kernel came first, and their rounding may differ.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.name.startswith("_ZN7gazelab") and function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        self._run_passes()

    def _run_passes(self) -> None:
        super()._optimize_final_module()


class _InPlace(_Kernel):
    """One that allocates nothing, and so has no reference counts for earlier passes to prune."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _run_passes(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Part(_InPlace):
    """The code of a function that is only ever linked into a kernel."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Pipeline(compiler.Compiler):
    """The `pipeline_class` of a kernel."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        library = _Kernel if self.state.flags.nrt else _InPlace
        self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _remembering_arithmetic():
            return super().compile_extra(function)


class _PartPipeline(compiler.Compiler):
    """It leaves out the passes for closures and for array expressions, which are slow."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        needless = InlineClosureLikes, InlineOverloads, NopythonRewrites
        pipeline.passes = [each for each in pipeline.passes if each[0] not in needless]
        pipeline.finalize()
        return [pipeline]


@contextlib.contextmanager
def _remembering_arithmetic() -> Iterator[None]:
    """Have numba work out the type of each operation on numbers once, and not at every use.

    It holds its compiler's lock meanwhile, so no other thread compiles with this in place.
    """
    resolve, known = types.Function.get_call_type, {}

    def resolve_once(function: Any, context: Any, args: tuple, keywords: dict) -> Any:
        if keywords or not all(isinstance(arg, _NUMBERS) for arg in args):
            return resolve(function, context, args, keywords)
        key = function, tuple(args)
        if key not in known:
            known[key] = resolve(function, context, args, keywords)
        return known[key]

    types.Function.get_call_type = resolve_once
    try:
        yield
    finally:
        types.Function.get_call_type = resolve


def register_part(function: Callable[..., Any]) -> None:
    """Like numba's `register_jitable`, for a function whose arguments are all given by position."""

    class Typing(AbstractTemplate):
        key = function

        def generic(self, args: tuple, keywords: dict) -> Any:
            args = tuple(map(types.unliteral, args))
            return None if keywords else _part(function, args).signature.return_type(*args)

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: tuple) -> Any:
        part = _part(function, signature.args)
        context.add_linking_libs([part.library])
        return context.call_internal(builder, part.fndesc, part.signature, values)


def _part(function: Callable[..., Any], args: tuple) -> Any:
    """The function, compiled with the options of the kernel that is being compiled."""
    caller = ConfigStack().top()
    # A record's array is passed as any other is, so one version serves every shape.
    plain = (
        types.Array(arg.dtype, arg.ndim, "C") if isinstance(arg, types.NestedArray) else arg
        for arg in args
    )
    fastmath = frozenset(caller.fastmath.flags)
    return _compiled(function, tuple(plain), fastmath, caller.error_model)


@functools.cache
def _compiled(
    function: Callable[..., Any], args: tuple, fastmath: frozenset, error_model: str
) -> Any:
    flags, target = compiler.Flags(), cpu_target.target_context
    flags.fastmath, flags.error_model, flags.nrt = set(fastmath), error_model, False
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    library = _Part(target.codegen(), function.__qualname__)
    typing = cpu_target.typing_context
    return compiler.compile_extra(
        typing, target, function, args, None, flags, {}, library, _PartPipeline
    )
