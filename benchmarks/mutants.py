"""Mutation-tests promiseref: `mutants.py JOURNAL [MODULE]...`.

mutmut makes the mutants, and `run reference --profile exact` is their only judge. Each verdict is
added to JOURNAL, from which a campaign resumes; start a new one when the code has changed.
survivors.toml says why each survivor lives, and the exit status is 1 if it is out of date.
"""

import compileall
import json
import os
import shutil
import sys
import tomllib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from difflib import ndiff
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from coverage import Coverage
from libcst import Module
from mutmut.mutation.file_mutation import Mutation, create_mutations
from reference_runs import REFERENCE, SMALL, coverage_by, search

import promiseref
from promisecheck.engine.plan import Effort
from promisecheck.engine.runner import Runner
from promisecheck.engine.triage import Triage
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.target import CannotCheck
from promisecheck.model.trace import Ending

JUDGES = {
    "combinators": ("combinator",),
    "errors": ("promise", "combinator", "executor"),
    "executor": ("executor",),
    "group": ("group",),
    "jobs": ("promise",),
    "limit": ("limit",),
    "loop": ("loop", "promise", "pool"),
    "pool": ("pool",),
    "promise": ("promise", "combinator", "executor"),
    "sync": ("sync",),
    "tasks": ("group", "sync"),
}
"""For each module, the layers that have rules on it."""
DEFAULT = Effort()
SURVIVORS = Path(__file__).with_name("survivors.toml")

KILLED, UNREACHED, UNCHECKABLE = "killed", "unreached", "uncheckable"
SURVIVED_SMALL, SURVIVED = "survived a small effort", "survived"


@dataclass(frozen=True)
class Mutant:
    name: str
    """Its function and its changed lines, which outlast edits elsewhere as line numbers do not."""
    path: Path
    line: int
    module: Module
    mutation: Mutation

    @contextmanager
    def installed(self) -> Iterator[None]:
        changed = self.module.deep_replace(self.mutation.original_node, self.mutation.mutated_node)
        assert isinstance(changed, Module)
        self._write(changed.code)
        try:
            yield
        finally:
            self._write(self.module.code)

    def _write(self, source: str) -> None:
        self.path.write_text(source)
        # Python would take a file of the same size and the same second for unchanged.
        compileall.compile_file(self.path, force=True, quiet=2)


def mutants_of(path: Path) -> Iterator[Mutant]:
    module, mutations, *_ = create_mutations(path.name, path.read_text())
    seen: Counter[str] = Counter()
    for mutation in mutations:
        function, span = mutation.contained_by_top_level_function, mutation.source_span
        if not (function and span and hasattr(function, "name")):
            continue  # Like `mutmut run`, leave alone what stands outside functions.
        changed = function.deep_replace(mutation.original_node, mutation.mutated_node)
        old, new = (module.code_for_node(code).splitlines() for code in (function, changed))
        diff = [(line[0], line[2:].strip()) for line in ndiff(old, new)]
        added, removed = (" ".join(text for s, text in diff if s == sign) for sign in "+-")
        name = f"{path.stem}.{function.name.value}: {added or f'without {removed}'}"
        seen[name] += 1
        name += f" ({seen[name]})" * (seen[name] > 1)
        yield Mutant(name, path, span.start_line, module, mutation)


class Killed(Exception):
    """Its argument is the id of the broken rule."""


class StopAtFirstViolation(Triage):
    def examine(self, suspect: Finding) -> None:
        rule = suspect.rule
        if suspect.ending is Ending.COMPLETED or self.examiner.confirm(suspect.program, rule):
            raise Killed(rule.id)


@cache
def coverage_of(layer: str) -> Coverage:
    Path(layer).mkdir()
    return coverage_by([LAYERS[layer]], Path(layer).resolve())


@cache
def statements(layer: str, path: Path) -> tuple[list[int], list[int]]:
    """The first lines of all statements, and of those that the layer does not run."""
    _, every, _, missed, _ = coverage_of(layer).analysis2(str(path))
    return every, missed


def reaches(layer: str, mutant: Mutant) -> bool:
    every, missed = statements(layer, mutant.path)
    return every[bisect_right(every, mutant.line) - 1] not in missed


def judge(mutant: Mutant, effort: Effort) -> tuple[str, str]:
    """The verdict and its cause. Killed means that a run of some layer would exit with 1."""
    layers = [layer for layer in JUDGES[mutant.path.stem] if reaches(layer, mutant)]
    if not layers:
        return UNREACHED, ""
    verdict = SURVIVED_SMALL if effort is SMALL else SURVIVED, ""
    with mutant.installed():
        for layer in map(LAYERS.__getitem__, layers):
            try:
                with Runner(REFERENCE, layer) as driver:
                    search(driver, layer, effort, StopAtFirstViolation)
            except Killed as rule:
                return KILLED, str(rule)
            except CannotCheck as cause:
                verdict = UNCHECKABLE, str(cause)
    return verdict


def campaign(mutants: list[Mutant], journal: Path, labels: dict[str, str]) -> dict[str, str]:
    """The verdict on each mutant."""
    journal.touch()
    entries = map(json.loads, journal.read_text().splitlines())
    verdicts = {entry["mutant"]: entry["verdict"] for entry in entries}
    for effort, so_far in (SMALL, None), (DEFAULT, SURVIVED_SMALL):
        # Those that nobody has explained yet are the news, so they come first.
        for mutant in sorted(mutants, key=lambda mutant: mutant.name in labels):
            if verdicts.get(mutant.name) == so_far:
                verdict, cause = judge(mutant, effort)
                verdicts[mutant.name] = verdict
                entry = {"mutant": mutant.name, "verdict": verdict, "cause": cause}
                with journal.open("a") as file:
                    print(json.dumps(entry), file=file)
    return {mutant.name: verdicts[mutant.name] for mutant in mutants}


def report(verdicts: dict[str, str], labels: dict[str, str]) -> bool:
    """Print the counts, and return whether the labels are those of the survivors."""
    survivors = {name for name, verdict in verdicts.items() if verdict == SURVIVED}
    counts = Counter(
        f"{verdict}, {labels.get(name, 'unread')}" if name in survivors else verdict
        for name, verdict in verdicts.items()
    )
    print(f"{len(verdicts):5} mutants")
    for kind, count in sorted(counts.items()):
        print(f"{count:5} {kind}")
    harmless = (UNREACHED, f"{SURVIVED}, equivalent", f"{SURVIVED}, outside the rules")
    ruled = len(verdicts) - sum(counts[kind] for kind in harmless)
    print(f"{counts[KILLED] / ruled:.1%} of the {ruled} that change ruled behaviour die")
    for name in sorted(survivors ^ labels.keys()):
        print(f"{'Unread' if name in survivors else 'No survivor'}: {name}")
    return survivors == labels.keys()


def main(journal: str, *modules: str) -> None:
    modules = modules or tuple(JUDGES)
    labels = {
        name: group["label"]
        for group in tomllib.loads(SURVIVORS.read_text())["group"]
        for name in group["mutants"]
        if name.partition(".")[0] in modules
    }
    path = Path(journal).resolve()
    with TemporaryDirectory() as scratch, chdir(scratch):
        copy = Path(scratch, "src", "promiseref")  # mutmut wants a folder of that name.
        shutil.copytree(Path(promiseref.__file__).parent, copy)
        compileall.compile_dir(copy, quiet=1)
        os.environ["PYTHONPATH"] = str(copy.parent)
        mutants = [mutant for module in modules for mutant in mutants_of(copy / f"{module}.py")]
        verdicts = campaign(mutants, path, labels)
    sys.exit(not report(verdicts, labels))


if __name__ == "__main__":
    main(*sys.argv[1:])
