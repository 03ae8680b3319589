"""The variables that are in reach at a point of a program."""

from dataclasses import dataclass, field

from bot.readers.programs.values import Value, either


@dataclass(eq=False)
class Variables:
    """One block's. Writes stay here until the block ends, so that its branches can be joined."""

    outer: "Variables | None" = None
    values: dict[str, Value] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    has_left: bool = False
    """The block returned or threw, so its writes never reach the code after it."""

    def get(self, name: str) -> Value | None:
        block: Variables | None = self
        while block and name not in block.values:
            block = block.outer
        return block.values[name] if block else None

    def join(self, branches: list["Variables"]) -> None:
        """Take over what the branches wrote, of which exactly one ran."""
        finished = [branch for branch in branches if not branch.has_left]
        self.has_left |= not finished
        for name in {name for it in finished for name in it.values.keys() - it.declared}:
            ends = [self.get(name) if name in it.declared else it.get(name) for it in finished]
            self.values[name] = either([value for value in ends if value is not None])
