"""What a monitor knows of tasks, of the calls that own them and of the slots that they share."""

from dataclasses import dataclass, field

from promisecheck.layers.limit import rules
from promisecheck.layers.limit.events import Settled, Started
from promisecheck.layers.limit.steps import How, Kind
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Rule
from promisecheck.model.trace import Occurrence


@dataclass(eq=False, slots=True)
class Slots:
    """One limit: a limiter's, or that of one call of `parallel` or `gather`."""

    kind: Kind
    n: int
    by_default: bool = False
    many: bool = False
    """A flood so large that its size takes the blame, until a small one fails too."""
    waiting: list["TaskState"] = field(default_factory=list)
    """The tasks that are owed a slot, in order."""
    running: int = 0
    open_calls: list["Call"] = field(default_factory=list)
    failed: bool = False
    threw: bool = False
    cancelled: bool = False
    freed_in: int | None = None
    """The last turn in which a task ended."""
    has_violation: bool = False
    """A rule broke here, and what follows would only echo that."""

    def exceeded_rule(self) -> Rule:
        return self._special_rule() or (
            rules.HOLDS_AFTER_FAILURE if self.failed else rules.NEVER_EXCEEDED
        )

    def idle_rule(self) -> Rule:
        if self.failed and self.kind == "parallel":
            return rules.UNSTARTED_AS_DECLARED
        return self._special_rule() or (
            rules.FAILURE_FREES_SLOT if self.failed else rules.NO_IDLE_SLOT
        )

    def result_rule(self) -> Rule:
        if self.threw:
            return rules.THROW_IS_FAILURE
        if self.kind == "limiter":
            return rules.PASSES_OUTCOME
        if not self.failed:
            return rules.RESULTS_IN_INPUT_ORDER
        return rules.GATHER_RECORDS_ERRORS if self.kind == "gather" else rules.FAILURE_REJECTS

    def _special_rule(self) -> Rule | None:
        """The rarest thing that has happened takes the blame, until the reducer does without it."""
        if self.cancelled:
            return rules.CANCEL_KEEPS_SLOTS
        if self.threw:
            return rules.THROW_IS_FAILURE
        return rules.DEFAULT_LIMIT if self.by_default else None


@dataclass(eq=False, slots=True)
class Call:
    name: Name
    slots: Slots
    made_in: int
    tasks: list["TaskState"] = field(default_factory=list)
    unended: int = 0
    failures: list["TaskState"] = field(default_factory=list)
    """The tasks that the program made fail, and not those that the target cancelled."""
    failed_in: int | None = None
    """The turn in which the first task failed, if this is a `parallel`."""
    cancelled: bool = False
    task_cancelled: bool = False
    """One of its failures is a cancelled promise."""
    settled: Settled | None = None

    @property
    def decided(self) -> bool:
        return not self.unended or self.failed_in is not None


@dataclass(eq=False, slots=True)
class TaskState:
    name: Name
    call: Call
    started: bool = False
    how: How | None = None
    value: Value = ""

    @property
    def start(self) -> Occurrence:
        return Started.named(self.name)

    @property
    def running(self) -> bool:
        return self.started and self.how is None
