"""The base of the distributed machines: each driver is a rank, and some calls are collective."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from mxloom_conformance.checker import Checker, require_error
from mxloom_conformance.machines.base import Machine
from mxloom_conformance.protocol.session import Outcome
from mxloom_conformance.protocol.transcript import Transcript
from mxloom_conformance.protocol.values import Handle

Call = tuple[str, Handle | None, Mapping[str, object]]


def at_once(check: Checker, calls: Sequence[Call]) -> list[Outcome]:
    """Makes one call on each of the first ranks concurrently, and lists them in rank order."""
    shared, ranks = check.session.transcript, list(check.languages.items())[: len(calls)]
    apart = [Transcript() for _ in ranks]
    with ThreadPoolExecutor(len(ranks)) as pool:
        running = []
        for (_, session), own, (function, receiver, args) in zip(ranks, apart, calls, strict=True):
            session.transcript = own
            running.append(pool.submit(session.attempt, function, receiver, **args))
    for (name, session), own in zip(ranks, apart, strict=True):
        session.transcript = shared
        check.hand_over(name)
        shared.exchanges += own.exchanges
    return [each.result() for each in running]


class RanksMachine(Machine):
    @property
    def size(self) -> int:
        return len(self.check.languages)

    def move_to(self, rank: int) -> None:
        self.check.hand_over(list(self.check.languages)[rank])

    def ranks(self) -> Iterator[int]:
        """Yields each rank, with calls routed to that rank's driver."""
        for rank in range(self.size):
            self.move_to(rank)
            yield rank

    def together(self, calls: Sequence[Call]) -> None:
        for outcome in at_once(self.check, calls):
            outcome.result()

    def all_refuse(self, calls: Sequence[Call], sayings: Sequence[str]) -> None:
        for outcome, saying in zip(at_once(self.check, calls), sayings, strict=True):
            require_error(outcome, "error", saying)

    def create_stores(self) -> list[Handle]:
        self.trace.applies("DIST-1")
        names = [self.choose.one_of("dist_sync", "dist_device_sync") for _ in range(self.size)]
        calls = [("kvstore.create", None, {"name": name}) for name in names]
        stores = [outcome.handle() for outcome in at_once(self.check, calls)]
        for rank in self.ranks():
            self.check.has(stores[rank], "KVStore", rank=rank, num_workers=self.size)
        return stores
