"""Every kernel through NVIDIA's compiler, which needs no GPU."""

import re

import pytest

from mxloom_runtime.backends.cuda import sources

pytestmark = pytest.mark.cuda
ARCHITECTURES = ("sm_80", "sm_90")
# What CuPy adds to our options.
CUPY_OPTIONS = ("-ftz=true", "--std=c++17")


@pytest.fixture
def compile_for(ran):
    nvrtc = pytest.importorskip("cupy_backends.cuda.libs.nvrtc", reason="CuPy is not installed")
    try:
        version = nvrtc.getVersion()
    except RuntimeError as error:
        pytest.skip(f"NVRTC cannot be loaded: {str(error).splitlines()[0]}")
    ran("compiling with NVRTC {}.{} for {} and {}".format(*version, *ARCHITECTURES))

    def compiled(architecture, source):
        """The machine code, of a source that gives no warning."""
        program = nvrtc.createProgram(source.text, "kernels.cu", (), ())
        try:
            try:
                options = [*source.options, *CUPY_OPTIONS, f"-arch={architecture}"]
                nvrtc.compileProgram(program, options)
            finally:
                assert not nvrtc.getProgramLog(program).strip("\0\n ")
            return nvrtc.getCUBIN(program)
        finally:
            nvrtc.destroyProgram(program)

    return compiled


def entries(cubin):
    return {name.decode() for name in re.findall(rb"\.text\.(\w+)\0", cubin)}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("dtype", sources.DTYPES, ids=str)
@pytest.mark.parametrize(
    "unit",
    [
        pytest.param(unit, id=unit.stem, marks=[pytest.mark.slow] * (unit == sources.FORMULAS))
        for unit in sources.UNITS
    ],
)
def test_every_kernel_compiles(unit, dtype, architecture, compile_for):
    declared = {name for name, own in sources.kernels().items() if own == unit}
    assert declared
    assert entries(compile_for(architecture, sources.whole(unit, dtype))) == declared


def test_a_formula_compiles_without_the_others(compile_for):
    source = sources.source_of("formula_adam_update_many", sources.DTYPES[1])
    expected = {"formula_adam_update", "formula_adam_update_many"}
    assert entries(compile_for("sm_90", source)) == expected


@pytest.mark.parametrize("statement", ["missing();", "int unused;"])
def test_an_error_or_a_warning_would_be_noticed(statement, compile_for):
    text, options = sources.source_of("embed", sources.DTYPES[1])
    with pytest.raises(AssertionError):
        compile_for(
            "sm_80",
            sources.Source(f"{text}KERNEL_OF(embed_args, wrong) {{ {statement} }}", options),
        )
