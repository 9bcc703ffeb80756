"""The example driver, on two real PHP libraries and on the sample in docs/protocol.md."""

import json
import re
import shlex
import subprocess

import msgspec
import pytest

from programs import go_without, need
from promisecheck.layers.registry import LAYERS
from promisecheck.selection import parse_program
from support import ROOT, check, command, open_driver

EXAMPLE = ROOT / "examples" / "php"
LIBRARIES = {
    "guzzle": ("GuzzleHttp/Promise/autoload.php", "php-guzzlehttp-promises"),
    "react": ("React/Promise/autoload.php", "php-react-promise"),
}


def target(library):
    loader, package = LIBRARIES[library]
    loads = subprocess.run([need("php"), "-r", f"require '{loader}';"], capture_output=True)
    if loads.returncode:
        go_without(package, f"apt-get install {package}")
    return "exec:" + shlex.join(["php", f"{EXAMPLE}/driver.php", f"{EXAMPLE}/{library}.php"])


def test_guzzle_departs_from_the_aplus_that_it_claims():
    run = check(target("guzzle"), "--programs", 300)
    assert run.report["language"] == "php"
    assert run.having("fail") >= {
        "promise.adopts-promise",
        "promise.then-called-once",
        "promise.then-throw-rejects",
        "promise.self-return-rejects",
    }
    assert run.having("pass") >= {"promise.return-fulfils", "promise.throw-rejects"}
    assert run.rules["promise.then-read-once"]["reason"].startswith("PHP does not read")
    assert "promise.non-callable-ignored" in run.having("unchecked")
    assert run.rules["promise.long-chains-settle"]["reason"].endswith("have the step chain")
    assert run.rules["combinator.all-waits"]["status"] == "unchecked"


def test_a_handler_can_change_a_settled_promise_of_react(tmp_path):
    react, report = target("react"), tmp_path / "report.json"
    run = check(react, "--programs", 1000)
    found = run.counterexample("promise.settles-once")
    assert re.search(r"(handler h1|with a then)\s+body:\s+(resolve|reject) p1", found["snippet"])
    assert found["expected"] in found["reproducer"]
    assert run.having("pass") >= {"promise.adopts-promise", "promise.executor-throw-rejects"}

    report.write_text(json.dumps(run.report))
    assert "FAIL promise.settles-once" in command("replay", report, react).stdout


def test_an_adapter_that_does_not_load_is_named():
    done = command("run", target("react").replace("react.php", "absent.php"))
    assert done.returncode == 2
    assert "absent.php" in done.stderr.partition(": ")[2].partition(": ")[2]


@pytest.mark.parametrize("library", [None, "guzzle"])
def test_the_sample_exchange_is_what_drivers_do(library):
    page = (ROOT / "docs" / "protocol.md").read_text()
    messages = re.findall(r"^[<>] (.*(?:\n  .*)*)", page, re.MULTILINE)
    _, _, request, reply = map(json.loads, messages)
    layer = LAYERS["promise"]
    with open_driver(target(library) if library else "node", layer) as driver:
        trace = driver.trace(parse_program(request["steps"], layer, "the sample"))
    assert trace == msgspec.convert(reply["trace"], list[layer.event_type])
