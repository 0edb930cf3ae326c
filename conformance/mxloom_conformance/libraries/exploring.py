"""Generates sequences of calls on the library itself, and learns which arguments it accepts."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from mxloom_conformance.libraries import oracle
from mxloom_conformance.libraries.coverage import DEFAULT, MEMBER, PARAMETER, Coverage, Goal
from mxloom_conformance.libraries.refusals import broken
from mxloom_conformance.libraries.samples import Samples
from mxloom_conformance.libraries.sequences import Object, Player, Ref, Step, leaves, mapped
from mxloom_conformance.libraries.values import NoObjectError, Values
from mxloom_conformance.libraries.workplace import Workplace
from mxloom_generator.model import Function, Library, Param, Role
from mxloom_generator.typesystem import ContextOf, Primitive, walk

_TRIES = 4
"""Calls of a member in one sequence, until one succeeds."""
_SEARCHES = 6
"""Further sequences for each goal that is still unreached."""
_LONGEST_RECIPE = 8
_MOST_LOSSES = 2
_MOST_READ = 8
_SEEDS = ("seed", "random_state", "rng")
"""A parameter with such a name is nearly always given, so that results can be compared."""


class _EndedError(Exception):
    """The last call cannot be given to a binding, and may have changed an object."""


@dataclass
class _Draft:
    player: Player
    steps: list[Step] = field(default_factory=list)
    succeeded: set[int] = field(default_factory=set)
    objects: dict[Ref, str] = field(default_factory=dict)
    """The class of each object, under the first reference to it."""
    overridden: dict[Ref, Mapping[str, object]] = field(default_factory=dict)
    is_novel: bool = False
    depth: int = 0


@dataclass(frozen=True)
class _Recipe:
    """Steps that leave an object in a state in which some call succeeded."""

    steps: Sequence[Step]
    result: Ref


class Explorer:
    def __init__(
        self,
        library: Library,
        members: Sequence[Function],
        samples: Samples,
        place: Workplace,
        seed: int,
    ) -> None:
        self._library, self._samples, self._place = library, samples, place
        self._members = {member.key: member for member in members}
        self._random = Random(seed)
        self._values = Values(library, samples, self._random, self._object_of)
        self._coverage = Coverage(library, members)
        self._ids = itertools.count()
        self._recipes: dict[str, list[_Recipe]] = defaultdict(list)
        self._accepted: dict[str, list[dict[str, Any]]] = defaultdict(list)
        """By a member's key, the plain arguments of calls that succeeded."""
        self._accepted_by_name: dict[tuple[str, str], list[Any]] = defaultdict(list)
        self._file_makers: list[_Recipe] = []
        self._losses: Counter[str] = Counter()
        self._draft: _Draft
        self.sequences: list[list[Step]] = []
        self.misfits: dict[str, list[Step]] = {}
        """By key, a sequence whose last result is not of the spec's type."""
        self.left_alone: dict[str, str] = {}
        """By key, why a member is no longer called."""
        self.unsafe: set[str] = set()
        """Those of them that tried to reach outside the scratch folder."""
        self.last_errors: dict[str, str] = {}

    def explore(self, rounds: int, length: int) -> None:
        # What makes objects comes first, so that methods have receivers.
        members = sorted(self._members.values(), key=lambda member: member.has_receiver)
        for round_ in range(rounds):
            for member in members:
                self._sequence(member, None, length, oddness=0.25 * (round_ % 2))
        for _ in range(_SEARCHES * (1 + rounds // 8)):
            for goal in self._coverage.unreached():
                if goal not in self._coverage.reached and (chosen := self._member_for(goal)):
                    self._sequence(chosen, goal, 0, oddness=0.03)

    def _member_for(self, goal: Goal) -> Function | None:
        if goal.kind == MEMBER:
            return self._members[goal.holder]
        reached = [m for m in self._members.values() if self._accepted.get(m.key)]
        if goal.kind in (PARAMETER, DEFAULT):
            reached = [member for member in reached if member.key == goal.holder]
        else:
            enums_in = self._coverage.enums_in
            reached = [m for m in reached if any(goal.holder in enums_in(p.type) for p in m.params)]
        return self._random.choice(reached) if reached else None

    def _sequence(self, member: Function, goal: Goal | None, length: int, oddness: float) -> None:
        if member.key in self.left_alone:
            return
        with Player(self._place) as player, contextlib.suppress(_EndedError, NoObjectError):
            self._draft, self._values.oddness = _Draft(player), 0
            if self._file_makers and _takes_path(member) and self._random.random() < 0.7:
                self._follow(self._random.choice(self._file_makers))
            receiver = self._prepared(str(member.owner)) if member.has_receiver else None
            self._values.oddness = oddness
            for _ in range(_TRIES * (3 if goal else 1)):
                if self._call(member, receiver, goal):
                    break
                if goal and receiver:
                    self._change(receiver)
            if not goal and self._random.random() < 0.3:
                self._break(member)
            for _ in range(self._random.randint(length // 3, length)):
                self._wander()
        if self._draft.steps and (self._draft.is_novel or not goal):
            self.sequences.append(self._draft.steps)

    def _prepared(self, cls: str) -> Ref:
        receiver = self._object_of(cls)
        for _ in range(self._random.choice([0, 1, 2])):
            self._change(receiver)
        return receiver

    def _change(self, receiver: Ref) -> None:
        """Calls a member that may change the object, as `fit` must come before `predict`."""
        members = [m for m in self._offered_by(receiver) if m.role is not Role.GETTER]
        weights = [1 + bool(m.params) + 2 * (m.mutates or not m.returns) for m in members]
        with contextlib.suppress(NoObjectError):
            if members:
                self._call(self._random.choices(members, weights)[0], receiver)

    def _wander(self) -> None:
        """Calls any member of an object of the sequence, which shows the state that it is in."""
        random, objects = self._random, list(self._draft.objects)
        if (blocks := self._draft.player.blocks) and random.random() < 0.4:
            ending: Any = random.choice(["return", "throw"])
            self._play(Step(next(self._ids), blocks[-1], ending=ending))
        receiver = random.choice(objects[-3:]) if objects and random.random() < 0.9 else None
        free = (m for m in self._members.values() if not m.has_receiver and not m.typing)
        with contextlib.suppress(NoObjectError):
            if members := self._offered_by(receiver) if receiver else list(free):
                self._call(random.choice(members), receiver)
            if receiver and random.random() < 0.1 and self._is_copyable(receiver):
                self._play(Step(next(self._ids), "base.deep_copy", args={"value": receiver}))

    def _is_copyable(self, ref: Ref) -> bool:
        cls = self._library.objects[self._draft.objects[ref]]
        return cls.copyable and not self._draft.overridden

    def _offered_by(self, receiver: Ref) -> list[Function]:
        name = self._draft.objects[receiver]
        lineage = [self._library.objects[name], *self._library.supertypes(name)]
        functions = (f for cls in lineage for f in cls.functions() if f.key in self._members)
        return [f for f in functions if f.has_receiver and not f.typing]

    def _object_of(self, cls: str) -> Ref:
        draft, random = self._draft, self._random
        family = self._library.family(cls)
        present = [ref for ref, name in draft.objects.items() if name in family]
        if present and (draft.depth > 1 or random.random() < 0.6):
            return random.choice(present)
        for name in random.sample(family, len(family))[:6]:
            constructor, made = self._members.get(f"{name}.new"), None
            if self._recipes[name] and (not constructor or random.random() < 0.6):
                made = self._follow(random.choice(self._recipes[name]))
            elif constructor:
                made = self._construct(constructor)
            if made and draft.objects.get(made) in family:
                return made
        known = [recipe for name in family for recipe in self._recipes[name]]
        if known and (found := self._follow(random.choice(known))) in draft.objects:
            return found
        raise NoObjectError

    def _construct(self, constructor: Function) -> Ref | None:
        if self._draft.depth > 2:
            return None
        self._draft.depth += 1
        try:
            with contextlib.suppress(NoObjectError):
                for _ in range(2):
                    if self._call(constructor, None) and (made := self._last_step(constructor)):
                        return Ref(made.id)
            return None
        finally:
            self._draft.depth -= 1

    def _follow(self, recipe: _Recipe) -> Ref:
        ids = {step.id: next(self._ids) for step in recipe.steps}

        def renamed(value: Any) -> Any:
            return replace(value, step=ids[value.step]) if isinstance(value, Ref) else value

        for step in recipe.steps:
            receiver, args = mapped((step.receiver, dict(step.args)), renamed)
            if not self._play(replace(step, id=ids[step.id], receiver=receiver, args=args)):
                raise NoObjectError
        return self._first_name(renamed(recipe.result))

    def _first_name(self, ref: Ref) -> Ref:
        handles = self._draft.player.handles
        return next((each for each in handles if handles[each] == handles.get(ref)), ref)

    def _call(self, member: Function, receiver: Ref | None, goal: Goal | None = None) -> bool:
        # Languages differ in whether such a call runs the override.
        if receiver and member.key in self._draft.overridden.get(receiver, ()):
            return False
        step, reached = self._step(member, receiver, goal), len(self._coverage.reached)
        if not self._play(step):
            return False
        if len(self._coverage.reached) > reached and member.role is not Role.GETTER:
            self._read_properties(receiver or Ref(step.id))
        return True

    def _read_properties(self, ref: Ref) -> None:
        """A new argument or default may show only in the object's state."""
        if ref in self._draft.objects:
            getters = [each for each in self._offered_by(ref) if each.role is Role.GETTER]
            for getter in self._random.sample(getters, min(len(getters), _MOST_READ)):
                self._call(getter, ref)

    def _last_step(self, member: Function) -> Step | None:
        return next((step for step in self._draft.steps[::-1] if step.key == member.key), None)

    def _break(self, member: Function) -> None:
        if last := self._last_step(member):
            step = replace(last, id=next(self._ids), overrides={})
            if wrong := broken(self._library, member, step, self._random):
                self._draft.steps.append(wrong)

    def _step(self, member: Function, receiver: Ref | None, goal: Goal | None) -> Step:
        random = self._random
        known = self._samples.calls[member.key] * 20 + self._accepted[member.key]
        args = dict(random.choice(known)) if known and random.random() < 0.7 else {}
        # Changing a few arguments of an accepted call usually gives another.
        changing = random.choice([0, 1, 2, 3]) / (len(member.params) + 1)
        for param in member.params:
            is_due = param.required or (param.name in _SEEDS and random.random() < 0.98)
            if (is_due and args.get(param.name) is None) or random.random() < changing:
                try:
                    args[param.name] = self._argument(member, param)
                except NoObjectError:
                    if param.required:
                        raise
            elif not is_due and random.random() < changing:
                args.pop(param.name, None)
        if goal:
            self._aim(member, goal, args)
        return Step(
            next(self._ids),
            member.key,
            receiver,
            {param.name: args[param.name] for param in member.params if param.name in args},
            self._overrides(member),
            is_scope=member.returns is Primitive.SCOPE or isinstance(member.returns, ContextOf),
            subject=self._draft.objects[receiver] if receiver else "",
        )

    def _argument(self, member: Function, param: Param) -> Any:
        elsewhere = self._accepted_by_name[param.name, str(param.type)]
        is_limited = param.minimum is not None or param.maximum is not None or param.keywords
        if elsewhere and not is_limited and self._random.random() < 0.3:
            return self._random.choice(elsewhere)
        value = self._values.argument(member.key, param)
        if param.keywords:
            taken = {each.name for each in member.params}
            return {key: item for key, item in value.items() if key not in taken}
        if value is None and param.name in _SEEDS:
            return self._values.argument(member.key, param)
        return value

    def _aim(self, member: Function, goal: Goal, args: dict[str, Any]) -> None:
        for param in member.params:
            if goal == Goal(DEFAULT, member.key, param.name):
                args.pop(param.name, None)
            elif goal == Goal(PARAMETER, member.key, param.name):
                args[param.name] = self._argument(member, param)
            elif goal.holder in self._coverage.enums_in(param.type):
                for _ in range(50):
                    args[param.name] = self._values.argument(member.key, param)
                    if goal in self._coverage.enum_values(param.type, args[param.name]):
                        break

    def _overrides(self, member: Function) -> dict[str, Any]:
        cls = str(member.owner)
        is_extensible = member.role is Role.CONSTRUCTOR and self._library.objects[cls].extensible
        if not is_extensible or self._random.random() < 0.5:
            return {}
        chosen = self._random.choice(self._library.overridable(cls))
        return {chosen.key: self._values.callback(chosen)}

    def _play(self, step: Step) -> bool:
        """Whether the call succeeded."""
        draft = self._draft
        if step.key in self.left_alone:
            return False
        if not all(ref in draft.player.handles for ref in step.refs()):
            raise _EndedError
        observation = draft.player.play(step)
        if observation.type in ("lost", "fault") or observation.kind.startswith("oracle:"):
            self._give_up(step, observation.kind, observation.message)
        # A host's constructor makes a new object, even for an instance that the host has seen.
        is_known = self._first_name(Ref(step.id)) != Ref(step.id)
        was_given = set(observation.objects()) & {
            each for each in leaves(observation.callbacks) if isinstance(each, Object)
        }
        if self._constructs(step) and (is_known or was_given):
            raise _EndedError
        draft.steps.append(step)
        if step.ending:
            return True
        if observation.type != "result":
            self.last_errors[step.key] = observation.message
            return False
        draft.succeeded.add(step.id)
        draft.is_novel |= self._coverage.note(step, observation)
        for position in range(min(3, len(observation.objects()))):
            self._meet(Ref(step.id, position), step)
        for value in itertools.islice(leaves(observation.value), 3):
            self._values.remember(value)
        self._learn(step)
        return True

    def _constructs(self, step: Step) -> bool:
        return self._place.functions[step.key].role is Role.CONSTRUCTOR

    def _give_up(self, step: Step, kind: str, message: str) -> None:
        self.last_errors[step.key] = message
        if kind == oracle.FORBIDDEN:
            self.left_alone[step.key] = f"it {message}"
            self.unsafe.add(step.key)
        elif kind == oracle.MISFIT:
            self.misfits.setdefault(step.key, [*self._draft.steps, step])
        elif not kind or message == "TooSlow":
            self._losses[step.key] += 1
            if self._losses[step.key] >= _MOST_LOSSES:
                self.left_alone[step.key] = "it was slow or ended Python with some arguments"
        raise _EndedError

    def _meet(self, ref: Ref, step: Step) -> None:
        draft = self._draft
        if self._first_name(ref) == ref:
            if cls := self._place.session.call(oracle.CLASS_OF, value=draft.player.handles[ref]):
                # A constructor may give an instance of a subclass, which a binding cannot show.
                draft.objects[ref] = (
                    step.key.removesuffix(".new") if self._constructs(step) else cls
                )
                self._keep_recipe(ref)
            if step.overrides:
                draft.overridden[ref] = step.overrides

    def _learn(self, step: Step) -> None:
        plain = {
            name: value
            for name, value in step.args.items()
            if not any(isinstance(each, Ref) for each in leaves(value))
        }
        self._accepted[step.key].append(plain)
        if member := self._members.get(step.key):
            for param in (each for each in member.params if each.name in plain):
                self._accepted_by_name[param.name, str(param.type)].append(plain[param.name])
            if step.receiver and member.role is not Role.GETTER:
                self._keep_recipe(step.receiver)
            if _takes_path(member) and self._place.files():
                self._file_makers += self._recipe_for(Ref(step.id))

    def _keep_recipe(self, ref: Ref) -> None:
        self._recipes[self._draft.objects[ref]] += self._recipe_for(ref)

    def _recipe_for(self, ref: Ref) -> list[_Recipe]:
        """Empty if it would be too long."""
        draft = self._draft
        needed, steps = {ref.step}, []
        for step in reversed(draft.steps):
            is_getter = step.key in self._members and self._members[step.key].role is Role.GETTER
            changes = step.receiver and step.receiver.step in needed and not is_getter
            if step.id in needed or (changes and step.id in draft.succeeded):
                needed.update(each.step for each in step.refs())
                steps.append(step)
        is_usable = len(steps) <= _LONGEST_RECIPE and not any(
            step.overrides or step.is_scope for step in steps
        )
        return [_Recipe(steps[::-1], ref)] * is_usable


def _takes_path(member: Function) -> bool:
    return any(Primitive.PATH in walk(param.type) for param in member.params)
