"""Engines that are programs. A plugin says how to call one and how to read it; core runs it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, ClassVar, NamedTuple

from search_failover.models.errors import ServerError
from search_failover.models.values import Hit, Page, PageRequest, SearchRequest
from search_failover.plugin.engine import Context, Engine, FetchEngine, Options, SearchEngine
from search_failover.plugin.prompts import prompt_for
from search_failover.processes import find_program, run, scratch_folder

# An agent may have this gateway among its own tools, and must not be started again by it.
_NESTED = "SEARCH_FAILOVER_NESTED"


class Prompt(Enum):
    """A placeholder among a program's arguments, which core replaces with the prompt."""

    TEXT = "the prompt itself"
    FILE = "the path of a private file that holds it, which keeps it out of the process list"


class Invocation(NamedTuple):
    """How to call the program for one request."""

    instructions: str
    """The prompt's beginning. Core adds the query or URL, quoted, so that it is never a flag or a command."""
    arguments: Sequence[str | Prompt]
    environ: Mapping[str, str] = {}
    """Variables to add."""


class ProgramOutput(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def complaint(self) -> str:
        """The exit code and the most informative line of stderr. Core redacts it, and only then cuts it."""
        lines = self.stderr.strip().splitlines() or ["no usable answer"]
        telling = next((line for line in lines if line.lower().startswith("error")), lines[-1])
        return f"exit {self.exit_code}: {telling}"


class ProgramOptions(Options):
    path: str | None = None
    """The program's full path, if it is not on PATH under its usual name."""


class ProgramEngine(Engine):
    """The facts of a provider that is a program."""

    program: ClassVar[str]
    """Its name on PATH."""
    options: ClassVar[type[Options]] = ProgramOptions

    def missing(self, options: Any, environ: Mapping[str, str]) -> str | None:
        """Extend this to check for a login."""
        if environ.get(_NESTED):
            return "this gateway was itself started by an engine's program"
        if find_program(options.path or self.program, environ):
            return None
        if options.path:
            return f"no program was found at {options.path}; set its options.path to a full path"
        return f"`{self.program}` was not found on PATH; install it, or set its options.path in the config"

    async def _run(self, invocation: Invocation, subject: str, context: Context[Any]) -> ProgramOutput:
        if not (path := find_program(context.options.path or self.program, context.child_environ)):
            raise ServerError(f"`{self.program}` is no longer installed")
        prompt = prompt_for(invocation.instructions, subject)
        with scratch_folder() as folder:
            file = folder.with_name("prompt.txt")
            if Prompt.FILE in invocation.arguments:
                file.write_bytes(prompt.encode())
            filling = {Prompt.TEXT: prompt, Prompt.FILE: str(file)}
            arguments = [filling[word] if isinstance(word, Prompt) else word for word in invocation.arguments]
            environ = {**context.child_environ, **invocation.environ, _NESTED: "1"}
            return ProgramOutput(*await run([str(path), *arguments], folder, environ))


class ProgramSearchEngine(ProgramEngine, SearchEngine):
    @abstractmethod
    def invocation(self, request: SearchRequest, context: Context[Any]) -> Invocation:
        """How to call the program. Leave the query out: core adds it."""

    @abstractmethod
    def parse(self, output: ProgramOutput, request: SearchRequest, context: Context[Any]) -> Sequence[Hit]:
        """Read the output, whatever the exit code. Returns and raises as `search` does."""

    async def search(self, request: SearchRequest, context: Context[Any]) -> Sequence[Hit]:
        output = await self._run(self.invocation(request, context), request.query, context)
        return self.parse(output, request, context)


class ProgramFetchEngine(ProgramEngine, FetchEngine):
    @abstractmethod
    def invocation(self, request: PageRequest, context: Context[Any]) -> Invocation:
        """How to call the program. Leave the URL out: core adds it."""

    @abstractmethod
    def parse(self, output: ProgramOutput, request: PageRequest, context: Context[Any]) -> Page:
        """Read the output, whatever the exit code. Returns and raises as `fetch` does."""

    async def fetch(self, request: PageRequest, context: Context[Any]) -> Page:
        output = await self._run(self.invocation(request, context), request.url, context)
        return self.parse(output, request, context)
