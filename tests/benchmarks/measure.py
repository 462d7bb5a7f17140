"""Checks and times one case in every library."""

import math
import statistics
from dataclasses import dataclass, field, replace

from benchmarks.case import PEERS, Case, K, M, numpy_dtype
from benchmarks.from_c import c_function
from benchmarks.libraries import TITLES
from benchmarks.team import WorkerError, ask_together
from benchmarks.worker import HALVES, Stored

# A peer sits out the later rounds once its best is this many times the fastest peer's time.
OUT_AFTER_ONE_ROUND, OUT_AFTER_MORE = 6, 2
SPARE_INPUT_BYTES = 400 * M


@dataclass
class Timings:
    """The seconds a call took in each round, for each peer, "ours" and "c"."""

    rounds: dict = field(default_factory=dict)

    def median(self, entrant):
        return statistics.median(self.rounds[entrant])

    def spread(self, entrant):
        """The median distance from the median, relative to it."""
        middle = self.median(entrant)
        return statistics.median(abs(time - middle) for time in self.rounds[entrant]) / middle

    @property
    def fastest_peer(self):
        return min((name for name in self.rounds if name in PEERS), key=self.median, default=None)

    def ratio(self, entrant="ours"):
        if entrant not in self.rounds or self.fastest_peer is None:
            return None
        return self.median(self.fastest_peer) / self.median(entrant)

    def is_contender(self, entrant):
        if entrant not in PEERS or entrant not in self.rounds:
            return True
        times = self.rounds[entrant]
        factor = OUT_AFTER_ONE_ROUND if len(times) == 1 else OUT_AFTER_MORE
        return min(times) <= factor * self.median(self.fastest_peer)


@dataclass
class Result:
    family: str
    case: Case
    # By the number of threads.
    timings: dict = field(default_factory=dict)
    traffic: int = 0
    is_large: bool = False
    # Our share of the limit that bounds the case, and its name (limits.py).
    share: tuple | None = None
    memory: dict = field(default_factory=dict)
    notes: list = field(default_factory=list)

    @property
    def all_threads(self):
        return self.timings[max(self.timings)]


class Inputs:
    """Files of inputs. The latest stay, since the next cases often have the same."""

    def __init__(self, folder):
        self.folder, self.files, self.count = folder, {}, 0

    def store(self, case):
        keys = {
            name: (seed, replace(described, view=None))
            for seed, (name, described) in enumerate(case.inputs.items())
        }
        spare = [key for key in self.files if key not in keys.values()]
        while sum(described.n_bytes for _, described in spare) > SPARE_INPUT_BYTES:
            self.files.pop(spare.pop(0)).path.unlink()
        for seed, described in set(keys.values()) - set(self.files):
            self.count += 1
            path = self.folder / f"input-{self.count}"
            self.files[seed, described] = Stored.write(path, described.make(seed))
        return {name: self.files[key] for name, key in keys.items()}


class Bench:
    """A pace is the number of rounds, and the seconds that each library has in one."""

    def __init__(self, members, folder, driver, pace, generated_pace):
        self.members, self.folder, self.driver = members, folder, driver
        self.pace, self.generated_pace = pace, generated_pace
        self.inputs = Inputs(folder)
        self.n_threads = max(member.n_threads for member in members)
        # By the name of a generated case, the peers that sat out after its first round.
        self.far_behind = {}

    def measure(self, family, case):
        result = Result(family, case)
        members = self._prepare(result)
        if not any(member.library == "ours" for member in members):
            return result
        entrants = self._check(result, members)
        self._time(result, entrants)
        timings = result.all_threads
        self.far_behind[case.name] = [
            name
            for name in timings.rounds.keys() & set(PEERS)
            if timings.median(name) > OUT_AFTER_ONE_ROUND * timings.median(timings.fastest_peer)
        ]
        if case.memory:
            for member, name in entrants:
                if member.n_threads == self.n_threads and name != "c":
                    result.memory[name] = member.ask("peak_memory")
        return result

    def _prepare(self, result):
        case = result.case
        # From memory, a peer that was far behind in cache would only take seconds to lose again.
        absent = self.far_behind.get(case.origin.in_cache, []) if case.origin else []
        members = [
            member
            for member in self.members
            if member.library in case.ways
            and member.library not in absent
            and (case.one_thread or member.n_threads == self.n_threads)
        ]
        files = self.inputs.store(case)
        # Libraries whose threads spin would slow each other down for the length of a program.
        groups = [[member] for member in members] if case.rounds else [members]
        reasons = [
            reason
            for group in groups
            for reason in ask_together(group, "prepare", result.family, case.name, files)
        ]
        for member, reason in zip(members, reasons, strict=True):
            if reason is not None:
                _note(result, member, f"didn't run: {reason}")
        return [member for member, reason in zip(members, reasons, strict=True) if reason is None]

    def _store_reference(self, case, members):
        library, expression, path = case.reference, None, self.folder / "reference"
        if case.origin and (peers := [member for member in members if member.library != "ours"]):
            if any(numpy_dtype(each.dtype) in HALVES for each in case.inputs.values()):
                return peers[0].ask("store_wide_reference", path)
            library = peers[0].library
        if library not in PEERS:
            library, expression = "numpy", case.reference
        for member in members:
            if member.library == library:
                return member.ask("store_reference", path, expression)
        raise WorkerError(f"its result is checked against {library}, which isn't running")

    def _check(self, result, members):
        """Gives the (member, name) of each entrant whose result is right. Ours must be."""
        case, entrants = result.case, []
        reference = self._store_reference(case, members)
        if (text := c_function(case)) is not None:
            for member in members:
                if member.library == "ours":
                    if not member.ask("prepare_c", self.driver, text):
                        raise WorkerError("our result from C isn't the one from Python")
                    entrants.append((member, "c"))

        verdicts = ask_together(members, "check", reference)
        for member, (is_right, n_bytes) in zip(members, verdicts, strict=True):
            if is_right:
                entrants.append((member, member.library))
            elif member.library == "ours":
                raise WorkerError("our result is wrong")
            else:
                _note(result, member, "isn't timed, since its result is outside the tolerance")
            if member.library == "ours":
                result.traffic = case.traffic or n_bytes + sum(
                    described.n_bytes for described in case.inputs.values()
                )
        shapes = [reference.shape, *(described.shape for described in case.inputs.values())]
        result.is_large = (
            max(map(math.prod, shapes)) >= 64 * K if case.large is None else case.large
        )
        return entrants

    def _time(self, result, entrants):
        n_rounds, seconds = self.generated_pace if result.case.origin else self.pace
        for turn in range(min(n_rounds, result.case.rounds or n_rounds)):
            # No entrant always follows the same one, whose data it would find in the cache.
            for member, name in entrants[:: -1 if turn % 2 else 1]:
                timings = result.timings.setdefault(member.n_threads, Timings())
                if timings.is_contender(name):
                    timings.rounds.setdefault(name, []).append(member.ask("time", name, seconds))


def _note(result, member, text):
    note = f"{TITLES.get(member.library, 'tensor-glib')} {text}"
    if note not in result.notes:
        result.notes.append(note)
