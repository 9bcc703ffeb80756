"""Shows that a rule catches a fault, with a script that tells the fault from a correct library."""

import re
from contextlib import chdir, closing
from itertools import chain
from pathlib import Path
from random import Random

from promisecheck import targets
from promisecheck.engine.reducer import reduce, renumber
from promisecheck.engine.runner import Runner
from promisecheck.layers.registry import LAYERS, RULES
from promisecheck.model.finding import Finding
from promisecheck.model.rule import Profile
from promisecheck.reports.reproducers.reproducer import checked_reproducer
from support import generated, mutant, run_script, scope_of

MOST_LINES = 120
REQUIRE = 'createRequire(process.cwd() + "/")'


def assert_catches(rule_id, source, edits, folder, program=None, also=(), among=()):
    """`edits` make `source` break the rule: on `program`, or else on one that a search makes.

    `also` are edits to the correct library too. `among` are the programs to search, likeliest
    first, in place of the usual ones.
    """
    faulty, correct = folder / "faulty", folder / "correct"
    for place, changes in ((faulty, [*also, *edits]), (correct, also)):
        place.mkdir()
        mutant(source, place, *changes)
    with chdir(faulty):  # A script loads its target from the current directory.
        script = script_for(rule_id, source.name, program, among)
    assert_passes(script, correct)


def script_for(rule_id, name, program=None, among=(), **runtime):
    """One that has been seen to fail. `runtime` may name an `engine` or a `python`.

    All is judged in one child, which spares the fresh processes that a run confirms a failure in.
    """
    rule = RULES[rule_id]
    layer = LAYERS[rule.layer]
    with Runner(targets.resolve(str(name), **runtime), layer) as runner:
        scope = scope_of(
            runner, layer, max(rule.profile, Profile.STANDARD, key=list(Profile).index)
        )

        def breach(run):
            violation = layer.judge(run.program, run.trace, scope).breach_of(rule)
            return violation and Finding(layer, run.program, run.trace, violation)

        def still_fails(candidate):
            return candidate and breach(runner.run(candidate, runner.allowances.short))

        found = breach(runner.run(among[0] if among else program or rule.example))
        is_searched = among or not (found or program)
        if is_searched and not found:
            sweep = generated(layer, scope, layer.budget(scope))
            others = among or chain(layer.examples(scope), sweep, layer.shapes(scope, Random(0)))
            with closing(runner.run_all(others)) as runs:
                found = next(filter(None, map(breach, runs)), None)
            assert found, f"no program breaks {rule_id}"
        if is_searched:
            small = reduce(found.program, still_fails, lambda node: layer.simpler(node, scope))
            found = still_fails(renumber(small)) or found
        assert found, f"the program does not break {rule_id}"
        reproducer = checked_reproducer(found, runner.target, runner.hello())
    assert reproducer.reproduces, reproducer.unprintable or reproducer.script
    assert len(reproducer.script.splitlines()) <= MOST_LINES, reproducer.script
    assert not unused_helpers(reproducer.script), reproducer.script
    return reproducer.script


def unused_helpers(script):
    """Those that a JavaScript script imports, or defines ahead of its program."""
    code = re.sub(r'"node:.*"|// .*', "", script)
    frame = code.partition("process.on(")[0] if script.startswith("//") else ""
    names = re.findall(r"(?m)^(?:  const|  function|import) (?:{ (?:\w+ as )?)?(\w+)", frame)
    return [name for name in names if len(re.findall(rf"\b{name}\b", code)) == 1]


def with_another(script, package, code):
    """The script, with an expression that may call `require` in the place of its package."""
    loading = f'{REQUIRE}("{package}")'
    assert script.count(loading) == 1, script
    return script.replace(loading, code.replace("require(", f"{REQUIRE}("))


def assert_fails(script, cwd, env=None):
    """By its assertion, or where that is the failure, by never coming to its end."""
    assert len(script.splitlines()) <= MOST_LINES, script
    done = run_script(script, Path(cwd), env)
    story = f"{script}\nexited with {done.returncode}\n{done.stdout}{done.stderr}"
    if re.match(r".*\): (it hung|the process)", script):
        assert done.returncode not in (0, 2), story
    else:
        assert (done.returncode, "AssertionError" in done.stderr) == (1, True), story


def assert_passes(script, cwd, env=None):
    done = run_script(script, Path(cwd), env)
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
