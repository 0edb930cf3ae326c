"""Where each language's source is mutated, and how many mutants share one file."""

from pathlib import Path

import pytest

from mxloom_conformance.mutation import population
from mxloom_conformance.mutation.dialects import BY_SUFFIX
from mxloom_conformance.mutation.mutants import Kind
from mxloom_conformance.mutation.weaving import weave
from mxloom_conformance.planted.catalog import PLACES, folder_of

pytest.importorskip("tree_sitter")

SAMPLES = {
    ".py": """
def push(self, key, priority: int = 0, mode: PoolType = "max"):
    if priority < 0:
        raise ValueError(f"{priority}", 1)
    library.release(key)
    return call("KVStore.push", self, str(key))
""",
    ".pm": """
our %BY_KEY = ( 'KVStore.push' => [ 'key:Keys priority:int=', undef ] );
sub push {
    my ( $self, $key ) = @_;
    X->throw( type => 'no' ) if blessed $key && $self;
    release($key);
    return sent( encoded($key), name => 'A::B' );
}
1;
""",
    ".h": """
static int put(pTHX_ SV *value, int count) {
    if (count < 0) croak("%d", 1);
    SvREFCNT_dec(value);
    return send(aTHX_ value, count);
}
""",
    ".cs": """
class KVStore {
    public void Push(Keys key, bool sparse = true) {
        if (key is null) { throw new X("no", 1); }
        key.Dispose();
        Calls.Call("KVStore.push", [this, Plain(key), sparse]);
    }
}
""",
    ".hs": """module A where
import B
push :: Int -> IO ()
push 0 = pure ()
push key = do
  when (key < 0) $ throwIO (failure "value" 1)
  release key
  Call.run "KVStore.push" [Call.encode store, Call.encode (abs key)]
""",
    ".jl": """
const LIMIT = min(1, 2)
function push!(store, key; sparse::Bool=true)
    0 < key < 9 || throw(X("no", 1))
    release(key)
    return call_library("KVStore.push", store, to_wire(KEYS, key))
end
""",
}
EXPECTED = {
    ".py": [
        (Kind.CHANGE_DEFAULT, "0", "1"),
        (Kind.CHANGE_DEFAULT, '"max"', "'lp'"),
        (Kind.NEGATE_CONDITION, "priority < 0", "not (priority < 0)"),
        (Kind.CHANGE_OPERATOR, "priority < 0", "priority <= 0"),
        (Kind.SKIP_CHECK, 'raise ValueError(f"{priority}", 1)', ""),
        (Kind.SKIP_FREE, "library.release(key)", ""),
        (Kind.DROP_ARGUMENT, "str(key)", BY_SUFFIX[".py"].omitted),
        (Kind.SWAP_ARGUMENTS, "self, str(key)", "str(key), self"),
        (Kind.SKIP_CONVERSION, "str(key)", "key"),
    ],
    ".pm": [
        (Kind.DROP_ARGUMENT, "'key:Keys priority:int='", "'key:Keys'"),
        (Kind.SWAP_ARGUMENTS, "'key:Keys priority:int='", "'priority:int= key:Keys'"),
        (Kind.SKIP_CONVERSION, "'key:Keys priority:int='", "'key:Keys priority:any='"),
        (Kind.SKIP_CHECK, "X->throw( type => 'no' )", ""),
        (Kind.SKIP_FREE, "release($key)", ""),
        (Kind.DROP_ARGUMENT, "name => 'A::B'", ""),
        (Kind.SKIP_CONVERSION, "encoded($key)", "$key"),
    ],
    ".h": [
        (Kind.CHANGE_OPERATOR, "count < 0", "count <= 0"),
        (Kind.SKIP_CHECK, 'croak("%d", 1);', ""),
        (Kind.SKIP_FREE, "SvREFCNT_dec(value);", ""),
        (Kind.SWAP_ARGUMENTS, "value, count", "count, value"),
    ],
    ".cs": [
        (Kind.CHANGE_DEFAULT, "true", "false"),
        (Kind.SKIP_CHECK, 'throw new X("no", 1);', ""),
        (Kind.SKIP_FREE, "key.Dispose();", ""),
        (Kind.DROP_ARGUMENT, "sparse", "Values.Omitted"),
        (Kind.SWAP_ARGUMENTS, "this, Plain(key)", "Plain(key), this"),
        (Kind.SKIP_CONVERSION, "Plain(key)", "key"),
    ],
    ".hs": [
        (Kind.SKIP_CHECK, 'when (key < 0) $ throwIO (failure "value" 1)', ""),
        (Kind.CHANGE_OPERATOR, "key < 0", "key <= 0"),
        (Kind.SKIP_FREE, "release key", ""),
        (Kind.DROP_ARGUMENT, "Call.encode store", "Switches.Omitted"),
        (Kind.SKIP_CONVERSION, "abs key", "key"),
    ],
    ".jl": [
        (Kind.CHANGE_DEFAULT, "true", "false"),
        (Kind.SKIP_CHECK, 'throw(X("no", 1))', ""),
        (Kind.SKIP_FREE, "release(key)", ""),
        (Kind.DROP_ARGUMENT, "store", "Val(:omitted)"),
        (Kind.SKIP_CONVERSION, "to_wire(KEYS, key)", "key"),
    ],
}
# Messages, patterns, code that is precompiled, and spans that are no expression of their own.
UNTOUCHED = {"1", "min(1, 2)", "$key && $self", "0 < key", "'A::B'", "aTHX_ value"}

PROGRAM = b"""
def scaled(values, factor=2, offset=0.5):
    '''Doubles.'''
    if not values or factor < 0:
        raise ValueError(values)
    result = [divmod(each * factor, 3) for each in sorted(values, reverse=True) if each != 4]
    result.append(offset if len(result) > 2 else -1)
    result[0] = *tuple(result), factor
    return result
"""


@pytest.mark.parametrize("suffix", SAMPLES)
def test_each_kind_is_found_in_each_language(suffix):
    source = SAMPLES[suffix].encode()
    mutations = list(BY_SUFFIX[suffix].mutations(source))
    found = [(m.kind, source[m.start : m.end].decode(), m.replacement) for m in mutations]
    assert [each for each in EXPECTED[suffix] if each not in found] == []
    assert not UNTOUCHED & {original for _, original, _ in found}


def outcomes(source, **names):
    exec(source, names)
    for arguments in (([3, 4, 5, 1],), ([], 1), ([1], 0), ([2, 7, 8], -1, 2)):
        try:
            yield names["scaled"](*arguments)
        except Exception as error:
            yield type(error)


def test_a_switch_gives_what_a_copy_with_that_mutant_alone_gives():
    mutations = dict(enumerate(BY_SUFFIX[".py"].mutations(PROGRAM)))
    woven = weave(PROGRAM, BY_SUFFIX[".py"], mutations).source

    def switched(on):
        return list(outcomes(woven, mutant_is_on=lambda n: n == on, mutant_unset=object()))

    assert switched(None) == list(outcomes(PROGRAM))
    for number, each in mutations.items():
        plain = PROGRAM[: each.start] + (each.replacement or "pass").encode() + PROGRAM[each.end :]
        assert switched(number) == list(outcomes(plain)), each
    assert sum(switched(number) != switched(None) for number in mutations) > 20


def test_a_compilers_error_is_blamed_on_the_mutant_that_it_points_into():
    source = SAMPLES[".cs"].encode()
    mutations = dict(enumerate(BY_SUFFIX[".cs"].mutations(source)))
    woven = weave(source, BY_SUFFIX[".cs"], mutations)
    (skipped,) = (n for n, each in mutations.items() if each.kind is Kind.SKIP_CONVERSION)
    head = woven.source[: woven.source.index(b": (key))") + 3].split(b"\n")
    assert woven.blame(len(head), len(head[-1]) + 1) == skipped


@pytest.mark.parametrize("place", PLACES)
def test_every_source_file_is_in_a_stratum(place):
    folder, strata = folder_of(place), dict(population.sources(place))
    suffixes = {".py"} if place == "runtime" else BY_SUFFIX.keys()
    files = {path.relative_to(folder) for path in folder.rglob("*") if path.suffix in suffixes}
    shipped = {file for file in files if file.parts[0] not in ("t", "test", "tests")}
    assert shipped == set(map(Path, strata))
    assert set(strata.values()) == population.STRATA[place].keys()


def test_a_seed_repeats_its_draw_and_another_does_not():
    first, again, other = (population.draw("perl", 5, seed) for seed in (1, 1, 2))
    assert first == again != other
    assert [each.stratum for each in first.mutants] == [n for n in first.sizes for _ in range(5)]


@pytest.mark.exhaustive
@pytest.mark.parametrize("place", ["runtime", "python"])
def test_all_of_pythons_mutants_compile_together(place):
    for file, _ in population.sources(place):
        source = (folder_of(place) / file).read_bytes()
        mutations = dict(enumerate(BY_SUFFIX[".py"].mutations(source)))
        compile(weave(source, BY_SUFFIX[".py"], mutations).source, file, "exec")
