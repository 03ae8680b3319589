"""Control flow where conditions are unknown: every way is taken, and the results are joined."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from bot.languages.programs.memory import Memory, States
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import Call, Exit, Function
from bot.languages.programs.values import NOTHING, UNKNOWN, Value, either
from bot.languages.programs.variables import Variables

Block = Callable[[], Value]


@dataclass
class Frame:
    """One call that is being followed."""

    function: Function | None = None
    call: Call | None = None
    caller: Variables | None = None
    doubts: int = 0
    """How many unknown conditions the call lies under."""
    results: list[Value] = field(default_factory=list)
    left: Exit | None = None
    """How the code that runs now has certainly ended."""
    may_have_left: frozenset[Exit] = frozenset()
    exit_condition: int = 0
    """The recipe of the unknown conditions under which it may have left."""
    branch_depth: int = 0


class Flow:
    def __init__(self) -> None:
        self.memory = Memory()
        self.frames = [Frame()]
        self.doubts = 0
        """How many unknown conditions the code that runs now lies under."""
        self.condition = 0
        """Their recipe."""

    def leave(self, way: Exit) -> None:
        frame = self.frames[-1]
        # A throw that seems certain more likely rests on something misread than stops every run.
        if way is not Exit.THROW or frame.branch_depth:
            frame.left = way

    def in_order(self, blocks: Iterable[Block]) -> None:
        frame, rest = self.frames[-1], iter(blocks)
        for block in rest:
            block()
            if frame.left:
                return
            if ways := frame.may_have_left:
                frame.may_have_left = frozenset()
                condition = frame.exit_condition
                onward = self._taken(lambda: self._all(rest), condition)
                self._join([onward, _Way(min(ways, key=_nearness))], condition)
                frame.may_have_left |= ways if not frame.left else frozenset()
                return

    def one_of(self, blocks: Sequence[Block], condition: int = 0) -> Value:
        """`condition` is the recipe of what chooses among the blocks."""
        ways = [
            self._taken(block, recipe_of(condition, position))
            for position, block in enumerate(blocks)
        ]
        return self._join(ways, condition)

    def perhaps(self, block: Block, condition: int) -> Value:
        return self.one_of([block, lambda: NOTHING], condition)

    def repeat(self, rounds: Iterable[Block]) -> None:
        def once(block: Block) -> Block:
            return lambda: self.until(Exit.CONTINUE, block)

        def every() -> Value:
            self.in_order(map(once, rounds))
            return NOTHING

        self.until(Exit.BREAK, every)

    @contextmanager
    def entered(self, frame: Frame) -> Iterator[None]:
        self.frames.append(frame)
        try:
            yield
        finally:
            self.frames.pop()

    def until(self, way: Exit, block: Block) -> Value:
        frame = self.frames[-1]
        value = block()
        frame.left = None if frame.left is way else frame.left
        frame.may_have_left -= {way}
        return value

    def _all(self, blocks: Iterable[Block]) -> Value:
        """For blocks that are in doubt already, so that a further exit needs no further branch."""
        frame, ways = self.frames[-1], frozenset[Exit]()
        for block in blocks:
            block()
            if frame.may_have_left:
                self.condition = recipe_of(self.condition, frame.exit_condition)
            ways, frame.may_have_left = ways | frame.may_have_left, frozenset()
            if frame.left:
                break
        frame.may_have_left = ways
        return NOTHING

    def _taken(self, block: Block, condition: int) -> "_Way":
        frame = self.frames[-1]
        earlier, frame.may_have_left = frame.may_have_left, frozenset()
        frame.branch_depth += 1
        self.doubts += 1
        outer, self.condition = self.condition, recipe_of(self.condition, condition)
        try:
            with self.memory.apart() as states:
                value = block()
            return _Way(frame.left, frame.may_have_left, value, states)
        finally:
            self.doubts -= 1
            self.condition = outer
            frame.branch_depth -= 1
            frame.left, frame.may_have_left = None, earlier

    def _join(self, ways: list["_Way"], condition: int) -> Value:
        frame = self.frames[-1]
        alive = [way for way in ways if way.left is not Exit.THROW]
        # A way that has returned leaves its mark on objects, but no longer on variables.
        staying = [way for way in alive if way.left is not Exit.RETURN] or alive
        for holder in dict.fromkeys(holder for way in alive for holder in way.states):
            counted = staying if isinstance(holder, Variables) else alive
            self.memory.join(holder, [way.states for way in counted], condition)
        exits = {way.left for way in alive if way.left}.union(*(way.may_have_left for way in alive))
        if exits:
            lefts = (way.left for way in alive)
            frame.exit_condition = recipe_of(frame.exit_condition, condition, *lefts)
        if all(way.left for way in alive):
            self.leave(min(exits, key=_nearness, default=Exit.THROW))
        frame.may_have_left |= exits - {frame.left}
        return either([way.value for way in staying], condition) if staying else UNKNOWN


@dataclass(frozen=True)
class _Way:
    left: Exit | None
    may_have_left: frozenset[Exit] = frozenset()
    value: Value = NOTHING
    states: States = field(default_factory=dict)


def _nearness(way: Exit) -> int:
    return int(way.value)
