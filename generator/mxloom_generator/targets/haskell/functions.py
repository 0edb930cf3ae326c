"""Template data for functions, and for the records of overrides."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator import model, options
from mxloom_generator.model import Library, Param, Role
from mxloom_generator.rendering import check_distinct, pascal_case
from mxloom_generator.targets.haskell import idioms, naming, typemap
from mxloom_generator.targets.haskell.text import bracketed, markup
from mxloom_generator.typesystem import Category, Named, OptionalOf, Primitive, Type, walk


@dataclass(frozen=True)
class Input:
    type: str
    doc: str


@dataclass(frozen=True)
class Function:
    name: str
    doc: str
    context: str
    inputs: list[Input]
    named: list[str]
    result: str
    head: str
    runner: str
    key: str
    arguments: list[str]
    deprecated: str | None


@dataclass(frozen=True)
class Override:
    field: str
    member: str
    doc: str
    type: str


@dataclass(frozen=True)
class Overrides:
    methods: list[Override]


def is_positional(declared: model.Function, param: Param) -> bool:
    """Operators name all their arguments, and other functions their optional ones."""
    if declared.operator:
        return False
    alone = param.variadic and len(declared.params) == 1
    return (
        param.required
        or alone
        or declared.role is Role.SETTER
        or declared.key in idioms.current().positional
    )


def overrides_owner(library: Library, declared: model.Function) -> str | None:
    """The class whose record of overrides a constructor takes."""
    if declared.role is not Role.CONSTRUCTOR or not declared.owner:
        return None
    if not library.objects[declared.owner].extensible:
        return None
    return next((c.name for c in library.lineage(declared.owner) if declares_overrides(c)), None)


def declares_overrides(cls: model.ObjectClass) -> bool:
    return any(member.overridable for member in cls.functions())


def function(library: Library, declared: model.Function) -> Function:
    name = naming.function(declared)
    constraints, inputs, arguments, named = ["HasCallStack"], [], [], []
    locals_: list[str] = []

    def take(param_name: str, type_: Type, doc: str) -> None:
        spelled, expected = typemap.spell(type_), typemap.atom(type_, expected=True)
        if typemap.is_flexible(library, type_):
            # `a` is the result of a scope's action.
            spelled = naming.identifier(param_name) + "'" * (
                declared.returns is Primitive.SCOPE and param_name == "a"
            )
            constraints.append(f"Accepts {expected} {spelled}")
        inputs.append(Input(spelled, " ".join(markup(doc).split())))
        local = naming.local(param_name)
        locals_.append(local + "'" * (local in ("named'", *locals_)))
        arguments.append(f"Call.encode @{expected} {locals_[-1]}")

    if declared.has_receiver and declared.owner:
        take("self", Named(declared.owner, Category.OBJECT), "")
    check_distinct("Haskell", ((naming.local(p.name), p.location) for p in declared.params))
    labelled = [param for param in declared.params if not is_positional(declared, param)]
    labels = [(naming.label(param.name), param.location) for param in labelled]
    for param in declared.params:
        if not is_positional(declared, param):
            label = naming.label(param.name)
            presence = "Required" if param.required else "Optional"
            named.append(f'{presence} "{label}" {typemap.atom(param.type, expected=True)}')
            arguments.append(f'Call.named "{label}" named\'')
        else:
            take(param.name, param.type, f"`{param.name}`{param.doc and ': '}{param.doc}")
    for choice, settings in options.pairs(library, declared):
        at, beside = (declared.has_receiver + declared.params.index(p) for p in (choice, settings))
        chosen = arguments[at]
        arguments[at] = f"Call.chosenName ({chosen})"
        arguments[beside] = f"Call.chosenSettings ({chosen}) ({arguments[beside]})"
    doc = [markup(declared.doc), *filter(None, (named_entry(p) for p in labelled))]
    if owner := overrides_owner(library, declared):
        labels.append(("overrides", declared.location))
        named.append(f'Optional "overrides" {owner}.Overrides')
        arguments.insert(0, "Subclass.receiver named'")
        doc.append("[@#overrides@] Makes it an instance of a subclass.")
    elif declared.role is Role.CONSTRUCTOR and library.objects[declared.owner or ""].extensible:
        arguments.insert(0, "Call.encode @() ()")
    check_distinct("Haskell", labels)

    if declared.returns is Primitive.SCOPE:
        result, runner = "IO a ->\n  IO a", "Call.runWithin"
    elif declared.constant:
        result, runner = typemap.spell(declared.returns), "Constants.constant"
    else:
        result = f"IO {typemap.atom(declared.returns)}"
        runner = "Call.runLocated" if declared.located else "Call.run"
        if declared.key in idioms.current().lengthy:
            runner = "Call.runInterruptibly"
    return Function(
        name=name,
        doc="\n\n".join(doc),
        context=bracketed(constraints, "()", 2) if constraints[1:] else constraints[0],
        inputs=inputs,
        named=named,
        result=result,
        head=" ".join([name, *locals_, *(["named'"] if named else [])]),
        runner=runner,
        key=declared.key,
        arguments=arguments,
        deprecated=declared.deprecated,
    )


def overrides(library: Library, cls: model.ObjectClass) -> Overrides:
    receiver = Named(cls.name, Category.OBJECT)
    return Overrides(
        [
            Override(
                f"on{pascal_case(method.name)}",
                method.member,
                markup(method.doc + _given(method)),
                typemap.action([receiver, *(p.type for p in method.params)], method.returns),
            )
            for method in library.overridable(cls.name)
        ]
    )


def _given(method: model.Function) -> str:
    names = ", ".join(f"`{param.name}`" for param in method.params)
    return f" It is given {names}." if names else ""


def named_entry(param: Param) -> str:
    """A named parameter's entry in the documentation, if there is anything to say."""
    text = markup(param.doc)
    if param.default is not None and param.default != ():
        default = markup(naming.constant(param.default))
        item = param.type.item if isinstance(param.type, OptionalOf) else param.type
        is_enum = any(isinstance(t, Named) and t.category is Category.ENUM for t in walk(item))
        if is_enum and isinstance(param.default, str):
            default = f"#{naming.label(param.default)}"
        text += f" By default @{default}@."
    return text and f"[@#{naming.label(param.name)}@] {text.strip()}"
