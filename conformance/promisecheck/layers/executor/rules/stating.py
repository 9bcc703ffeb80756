"""What the statements of the layer's rules share."""

from promisecheck.layers.executor.steps import Start, Yield
from promisecheck.model.program import Step, Value
from promisecheck.model.rule import Profile, Rule

BOTH = "co; ECMAScript, async functions"
CO = "co"
AWAIT = "ECMAScript, Await"
SPEC = "SPEC.md"


def rule(
    name: str,
    source: str,
    claim: str,
    *example: Step,
    needs: tuple[str, ...] = (),
    profile: Profile = Profile.STANDARD,
    last_resort: bool = False,
) -> Rule:
    """Any need but `wrap` is a matter of dialect or language, so that nothing goes unchecked."""
    optional = bool(needs) and "wrap" not in needs
    return Rule(f"executor.{name}", claim, source, example, profile, needs, optional, last_resort)


def yielding(*values: Value) -> Start:
    return Start("r1", tuple(map(Yield, values)))
