"""Groups of errors and limiters of one size pass when declared so, and only then."""

import pytest

from harness import assert_catches
from limit.faults import GROUP, GROUPING, RING, SEMAPHORE
from limit.judging import sample
from promisecheck.layers.limit.steps import Flood, Release
from promisecheck.model.program import Idle
from support import TARGETS, check, mutant, with_release

TASK_GROUP = TARGETS / "task_group.py"
RULE = "failures-in-a-group"
FLOOD = Flood("p1", "parallel", 2, 4, last_differs=True), Idle(), Release("p1")
FORMS = {
    "first": (RING, ("default_limit: 5", 'parallel_failure: "group"')),
    "group": (GROUPING, (GROUP, f"new AggregateError([{GROUP}])")),  # Groups may nest.
    "group-if-several": (GROUPING, (GROUP, f"errors.length > 1 ? {GROUP} : errors[0]")),
}


@pytest.mark.parametrize("declared", FORMS)
@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_failure_has_to_be_declared(form, declared, tmp_path):
    found = sample(
        mutant(FORMS[form][0], tmp_path, FORMS[form][1], ('"group"', f'"{declared}"')), 20
    )
    rule = "failure-rejects" if declared == "first" else RULE
    assert (
        (rule in found.exercised and not found.broken) if form == declared else rule in found.broken
    )


def test_a_task_group_keeps_every_rule():
    found = sample(TASK_GROUP, 100)
    assert not found.broken
    assert {RULE, "siblings-as-declared", "unstarted-as-declared"} <= found.exercised


@pytest.mark.parametrize(
    ("reason", "program"),
    [
        ("new AggregateError([...errors, errors[0]])", None),
        ("new AggregateError([...errors, new Error()])", None),
        ("new AggregateError([])", FLOOD),
        ("await new Promise(() => {})", None),
    ],
)
def test_a_wrong_group_has_a_script(reason, program, tmp_path):
    assert_catches(f"limit.{RULE}", GROUPING, [(GROUP, reason)], tmp_path, program)


@pytest.mark.parametrize("program", [None, FLOOD])
def test_a_wrong_group_has_a_script_in_python(program, tmp_path):
    doubles = (
        "    try:\n        return await in_a_group(tasks, n)\n    except Exception as group:\n"
    )
    doubles += "        raise ExceptionGroup('', [group, group])\n"
    edit = "    return spawn(in_a_group(tasks, n))", "    return spawn(twice(tasks, n))"
    define = "def parallel", f"async def twice(tasks, n):\n{doubles}\n\ndef parallel"
    assert_catches(f"limit.{RULE}", TASK_GROUP, [edit, define], tmp_path, program)


def global_limiter(folder, size, declared):
    exports = (
        f"limiter: ((one) => () => one)(limiter({size})), traits: {{ limiter_size: {declared} }}"
    )
    return mutant(SEMAPHORE, folder, ("limiter, parallel, gather, traits", exports))


@pytest.mark.parametrize("size", [1, 12])
def test_a_global_limiter_exercises_and_keeps_every_rule(size, tmp_path):
    found = sample(global_limiter(tmp_path, size, size), 150)
    assert not found.broken
    assert found.exercised >= found.allowed


def test_a_global_limiter_is_vacated_in_python_too(tmp_path):
    one = "parallel = partial(each, collects=False)\ngather = partial(each, collects=True)"
    edit = one, 'one, traits["limiter_size"] = limiter(3), 3\nlimiter = lambda n: one'
    assert not sample(mutant(TARGETS / "cancellable_limit.py", tmp_path, edit)).broken


@pytest.mark.parametrize(
    ("declared", "rule"),
    [(2, "never-exceeded"), (4, "no-idle-slot"), ("undefined", "never-exceeded")],
)
def test_a_wrong_or_missing_size_fails(declared, rule, tmp_path):
    fixed = "let free = n;", "let free = 3;"
    traits = 'unstarted: "started"', f"limiter_size: {declared}"
    only = "limiter, parallel, gather, traits", "limiter, traits"
    assert rule in sample(mutant(SEMAPHORE, tmp_path, fixed, traits, only), 20).broken


@pytest.mark.releases
def test_quattro_gives_groups(tmp_path):
    gather = "quattro.gather(*map(call, tasks), concurrency_limit=n)"
    imports = "import asyncio\n", "import quattro\n"
    edits = (
        ("spawn(in_a_group(tasks, n))", f"spawn({gather})"),
        ("import deferred", "import call, deferred"),
    )
    run = check(
        mutant(TASK_GROUP, tmp_path, imports, *edits),
        "--layer",
        "limit",
        env=with_release("quattro==26.1.0"),
    )
    assert (run.status, f"limit.{RULE}" in run.having("pass")) == (0, True), run.output


@pytest.mark.releases
def test_p_map_gives_groups_when_it_does_not_stop(tmp_path):
    p_map = f'require("module").createRequire("{TARGETS}/")("p-map").default'
    options = "{ concurrency: n, stopOnError: false }"
    parallel = f"parallel: (tasks, n) => {p_map}(tasks, (task) => task(), {options}),"
    run = check(mutant(GROUPING, tmp_path, ("parallel,", parallel)), "--layer", "limit")
    assert (run.status, f"limit.{RULE}" in run.having("pass")) == (0, True), run.output


@pytest.mark.releases
def test_the_lock_of_asyncio_is_a_limiter_of_one(tmp_path):
    (adapter := tmp_path / "lock.py").write_text(
        "from promisecheck.targets.adapters.for_asyncio import *\n"
        "del parallel, gather\n"
        'traits = traits | {"limiter_size": 1}\n'
        "limiter = lambda n: limit_by(lambda _: asyncio.Lock(), n)\n"
    )
    run = check(adapter, "--layer", "limit")
    assert run.status == 0, run.output
