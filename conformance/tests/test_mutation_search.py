"""The search for killed mutants, on a simulated driver, and the scores."""

from collections import Counter

import pytest

from mxloom_conformance.mutation import search
from mxloom_conformance.mutation.mutants import Kind, Mutant, Mutation
from mxloom_conformance.mutation.scores import Stratum, weighted_score
from mxloom_conformance.mutation.search import AbandonedError, Driver, Search
from mxloom_conformance.mutation.trials import Status
from mxloom_conformance.results import Failure

COUNT = 40
MUTANT = Mutant(
    "runtime", "library", "a.py", 1, "1", Mutation(Kind.CHANGE_CONSTANT, 0, 1, "2", ()), None
)


class Simulation:
    """A driver and its switches. It reads those of `loaded` once, as it starts."""

    def __init__(self, loaded=()):
        self.on, self.reached, self.cache = set(), set(), {}
        self.loaded, self.running, self.runs, self.starts = loaded, False, 0, 0
        self.search = Search([MUTANT] * COUNT, range(COUNT), self)

    def switch_on(self, numbers):
        self.on = set(numbers)

    def take_reached(self):
        reached, self.reached = self.reached, set()
        return reached

    def is_on(self, number):
        self.reached.add(number)
        return number in self.on

    def cached(self, number):
        if number not in self.cache:
            self.cache[number] = self.is_on(number)
        return self.cache[number]

    def restart(self):
        self.running, self.starts = True, self.starts + 1
        self.cache = {number: self.is_on(number) for number in self.loaded}

    def examine(self, fails):
        def check():
            self.runs += 1
            return Failure("a check", (), "it failed") if fails() else None

        self.search.examine(check, Driver(self.restart, lambda: self.running))
        return set(self.search.kills)


def test_a_passing_check_runs_once():
    driver = Simulation()
    assert driver.examine(lambda: driver.is_on(3) and False) == set()
    assert (driver.runs, driver.search.reached) == (1, {3})


def test_each_mutant_that_fails_a_check_alone_is_killed_without_a_restart():
    driver = Simulation()
    harmful = {7, 20, 33}
    assert driver.examine(lambda: harmful & set(filter(driver.is_on, range(COUNT)))) == harmful
    assert driver.starts == 1


def test_mutants_that_fail_checks_only_together_are_searched_for_once():
    driver = Simulation()
    assert driver.examine(lambda: driver.is_on(1) & driver.is_on(30)) == set()
    assert (driver.search.set_aside, driver.search.broken) == ({30}, [])
    before = driver.runs, driver.starts
    driver.examine(lambda: driver.is_on(1) & driver.is_on(30))
    assert (driver.runs, driver.starts) == (before[0] + 1, before[1])


def test_a_search_ends_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(search, "_BASE_SECONDS", -1e6)
    with pytest.raises(AbandonedError, match="out of time"):
        Simulation().examine(lambda: False)


def test_a_mutant_that_runs_as_the_driver_starts_is_found():
    driver = Simulation(loaded=range(20))
    assert driver.examine(lambda: driver.cached(11) or driver.is_on(25)) == {11, 25}


def test_a_mutant_that_ends_the_driver_is_found():
    driver = Simulation()

    def crashes():
        driver.running = not [n for n in range(COUNT) if driver.is_on(n) and n == 17]
        return not driver.running

    assert driver.examine(crashes) == {17}


def test_a_value_that_was_cached_during_a_trial_does_not_hide_its_mutant():
    driver = Simulation()
    assert driver.examine(lambda: driver.is_on(1) or (driver.cached(2) and False)) == {1}
    assert driver.examine(lambda: driver.cached(2)) == {1, 2}


def test_a_check_that_fails_without_mutants_kills_none_and_several_end_the_run():
    driver = Simulation()

    def always():
        return [driver.is_on(number) for number in range(COUNT)]

    assert driver.examine(always) == set()
    assert len(driver.search.broken) == 1
    assert len(driver.search.alive) == COUNT
    with pytest.raises(AbandonedError, match="left out"):
        for _ in range(10):
            driver.examine(always)


def test_invalid_mutants_are_no_kills_and_strata_weigh_by_their_valid_mutants():
    large = Stratum("a", "large", 900, Counter({Status.KILLED: 5, Status.INVALID: 5}))
    small = Stratum("a", "small", 50, Counter({Status.SURVIVED: 4, Status.UNREACHED: 6}))
    assert (large.score, small.score) == (1, 0)
    assert weighted_score([large, small]) == pytest.approx(450 / 500)
    assert large.interval == pytest.approx((0.566, 1), abs=1e-3)
    assert weighted_score([Stratum("a", "none", 9, Counter({Status.INVALID: 2}))]) is None
