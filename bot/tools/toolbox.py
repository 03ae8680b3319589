"""The tools of one review. Each distinct run happens once, whichever side or thread asks."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from threading import Lock
from typing import TYPE_CHECKING

from bot.git.snapshot import Snapshot
from bot.tools import programs, sandbox
from bot.tools.cache import Cache, digest
from bot.tools.options import RenderOptions
from bot.tools.sandbox import Answer, CannotRun

if TYPE_CHECKING:
    from bot.tools.fetching.fetcher import Fetcher
    from bot.tools.jsonnet import Program


class Toolbox:
    def __init__(self, options: RenderOptions, trusted: Snapshot | None = None) -> None:
        """`trusted` is a side that the change does not control. Its sources may use logins."""
        self._options, self._trusted = options, trusted
        self.cache = Cache(options.cache)
        self._find = cache(programs.find)
        self._locks: dict[str, Lock] = {}
        self._answers: dict[str, Answer | CannotRun] = {}

    @cached_property
    def fetcher(self) -> "Fetcher":
        from bot.tools.fetching.fetcher import Fetcher

        # Threads may ask at once, and all must get the same.
        fetcher: Fetcher = vars(self).setdefault(
            "fetcher", Fetcher(self._options, self.cache, self._trusted)
        )
        return fetcher

    @property
    def has_read_private(self) -> bool:
        """Whether any source came with a login."""
        return "fetcher" in vars(self) and self.fetcher.has_read_private

    def jsonnet(self, program: "Program") -> Answer:
        from bot.tools.jsonnet import evaluate

        key = digest("jsonnet", repr(program))
        return self._once(key, lambda: evaluate(program, self._options))

    def run(self, name: str, arguments: Sequence[str], files: Mapping[str, bytes]) -> Answer:
        program = self._find(name)
        if program is None:
            raise CannotRun(f"{name} is not installed. Run `wedgewatch tools install`")
        build = program.stat()
        contents = (part for file in sorted(files.items()) for part in file)
        key = digest(f"{program} {build.st_size} {build.st_mtime}", repr(arguments), *contents)
        return self._once(key, lambda: sandbox.run(program, arguments, files, self._options))

    def _once(self, key: str, run: Callable[[], Answer]) -> Answer:
        with self._locks.setdefault(key, Lock()):
            if key not in self._answers and (cached := self.cache.get(key)):
                self._answers[key] = Answer(True, cached.decode(errors="replace"))
            if key not in self._answers:
                try:
                    self._answers[key] = fresh = run()
                except CannotRun as error:
                    self._answers[key] = error
                else:
                    if fresh.succeeded:
                        self.cache.put(key, fresh.text.encode())
        answer = self._answers[key]
        if isinstance(answer, CannotRun):
            raise answer
        return answer
