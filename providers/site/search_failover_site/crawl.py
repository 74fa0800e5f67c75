"""One search of one site: reads the most promising pages first, a few at a time."""

import asyncio
from collections.abc import Sequence

from search_failover import EngineError, EngineTimeout, Page, PageError, PageNotFound, PageRefused
from search_failover_site import indexes
from search_failover_site.discovery import SURE, IndexFile, index_files, sitemap_files
from search_failover_site.frontier import Candidate, Frontier
from search_failover_site.links import mentions_on
from search_failover_site.pages import ReadPage
from search_failover_site.query import Query
from search_failover_site.reader import AT_ONCE, MOST_REQUESTS, Reader, Redirected, Skipped

Target = Candidate | IndexFile

# Reads from the cache count too, so that a question takes the same path whatever is cached.
_MOST_READS = MOST_REQUESTS - len(("robots.txt", "front page"))
_READS_AFTER_SEARCH_INDEX = 16  # it has ranked every page, and those further down seldom matter
_MOST_FILES = 7
_MOST_FORBIDDEN = 200  # pages passed over in choosing one batch
_BATCH_WAIT_S = 1.5  # how long a batch waits for its slowest page
_TITLE_CHARS = 60
# The crawl ends once a page has this much of the query, and no other promises this share of what it did.
_GOOD_ENOUGH, _STILL_WORTH_READING = 0.9, 0.7
# It is lost if it has only this many reads left, and no page has this much of the query.
_LAST_READS, _PROMISING = 6, 0.7


class Crawl:
    def __init__(self, reader: Reader, query: Query, language: str | None) -> None:
        self.scope = reader.scope
        self.pages: list[ReadPage] = []
        self.errors: list[EngineError] = []
        """Why pages that seem to exist could not be read."""
        self.interruption: EngineError | None = None
        self.met_forbidden = False
        self._reader, self._query = reader, query
        self._frontier = Frontier(self.scope, query, language)
        self._files: list[IndexFile] = []
        self._files_read: set[str] = set()
        self._texts: set[str] = set()
        self._reads_left = _MOST_READS
        self._front_error: PageError | None = None
        self._left_unread = False

    @property
    def has_search_index(self) -> bool:
        return self._frontier.has_full_text

    @property
    def is_complete(self) -> bool:
        """Whether every page that was heard of has been read."""
        is_cut = self.errors or self.interruption or self.met_forbidden or self._left_unread
        return not (is_cut or self._reader.needs_scripts or self._frontier or self._unread_files())

    def failure(self) -> EngineError | None:
        """If too little was read for finding nothing to mean anything, the reason."""
        if error := self.interruption:
            return type(error)(f"{error.detail}; pages read by then: {len(self.pages)}, with no match")
        if len(self.errors) >= max(1, len(self.pages)):
            return self.errors[0]
        if not self.pages:
            return self._front_error or PageError("no page could be read")
        if all(page.url in self._reader.needs_scripts for page in self.pages):
            return PageError("its pages need JavaScript, and this engine starts no browser")
        return None

    async def run(self, deadline: float) -> None:
        """Read until the answer seems found, or the requests or the time are spent."""
        running: dict[asyncio.Task[Page | EngineError], Target] = {}
        try:
            async with asyncio.timeout_at(deadline):
                await self._start()
            while self._start_batch(running):
                left_s = deadline - asyncio.get_running_loop().time()
                if left_s <= 0:
                    raise TimeoutError
                await asyncio.wait(running, timeout=min(_BATCH_WAIT_S, left_s))
                # In the order in which they were chosen, so that the same site gives the same result.
                done = [(running.pop(task), task.result()) for task in list(running) if task.done()]
                if not done and left_s > _BATCH_WAIT_S and self._answers():
                    break  # a page that hangs is not worth the rest of the time
                await asyncio.to_thread(self._take_all, done)
            self.interruption = self._reader.refusal
        except TimeoutError:
            self.interruption = EngineTimeout("the time ran out")
        finally:
            self._left_unread |= bool(running)
            for task in running:
                task.cancel()

    async def _start(self) -> None:
        await self._reader.read_robots()
        try:
            front = await self._reader.front_page()
        except PageError as error:
            has_no_page = isinstance(error, Skipped | PageNotFound) or error.status == 403
            if isinstance(error, Redirected) or not has_no_page:
                raise self._reader.refusal or error from None
            # A folder may have no page of its own, and still have pages that a sitemap lists.
            front, self._front_error = Page(""), error
        await asyncio.to_thread(self._take_front, front)

    def _take_front(self, front: Page) -> None:
        url = front.url or self.scope.start
        self._query.discount(f"{(front.title or '')[:_TITLE_CHARS]} {self.scope.origin}")
        start = self._frontier.start_at(url)
        if not self._front_error:
            self._take_page(start, front)
        self._files = index_files(self.scope, front, url, self._reader.robots.sitemaps, self._query)

    def _start_batch(self, running: dict[asyncio.Task[Page | EngineError], Target]) -> bool:
        """Start the next reads, and say whether any are under way."""
        room = min(AT_ONCE - len(running), self._reads_left)
        if room > 0 and self._reader.requests_left and not self._reader.refusal:
            for target in self._choose(room):
                self._reads_left -= 1
                running[asyncio.create_task(self._read(target))] = target
        return bool(running)

    def _choose(self, count: int) -> list[Target]:
        options: list[tuple[float, Target]] = [(file.priority, file) for file in self._unread_files()]
        # The site's own index changes which pages are worth reading, so it goes ahead by itself.
        options = [option for option in options if option[0] >= SURE] or [*options, *self._best_pages(count)]
        options.sort(key=lambda option: -option[0])
        weights = self._query.weights()
        promised = max((page.candidate.evidence(weights) for page in self._answers()), default=0)
        if not options or (promised and options[0][0] < _STILL_WORTH_READING * promised):
            return []
        chosen = [target for _, target in options[:count]]
        for target in chosen:
            if isinstance(target, IndexFile):
                self._files_read.add(target.url)
            else:
                self._frontier.remove(target)
        return chosen

    def _unread_files(self) -> list[IndexFile]:
        unread = {file.url: file for file in sorted(self._files, key=lambda file: file.priority)}
        wanted = [
            it for url, it in unread.items() if url not in self._files_read and self._reader.permits(url)
        ]
        return sorted(wanted, key=lambda file: -file.priority)[: _MOST_FILES - len(self._files_read)]

    def _best_pages(self, count: int) -> list[tuple[float, Candidate]]:
        # The whole manual on one page is slow to read, so it is left until the links have led nowhere.
        if self._is_lost() and (copy := self._frontier.whole_copy()) and self._reader.permits(copy.url):
            return [(SURE, copy)]
        best = []
        for priority, candidate in self._frontier.best(count + _MOST_FORBIDDEN):
            if self._reader.permits(candidate.url):
                best.append((priority, candidate))
                if len(best) == count:
                    break
            else:
                self.met_forbidden = True
                self._frontier.discard(candidate)
        return best

    def _is_lost(self) -> bool:
        if self._reads_left > _LAST_READS or self.has_search_index:
            return False
        weights = self._query.weights()
        return all(page.coverage(weights) < _PROMISING for page in self.pages)

    def _answers(self) -> list[ReadPage]:
        """The pages that seem to answer the query in full."""
        weights = self._query.weights()
        return [page for page in self.pages if page.standing == 1 and page.coverage(weights) >= _GOOD_ENOUGH]

    async def _read(self, target: Target) -> Page | EngineError:
        read = self._reader.file if isinstance(target, IndexFile) else self._reader.page
        try:
            return await read(target.url)
        except EngineError as error:
            return error

    def _take_all(self, done: Sequence[tuple[Target, Page | EngineError]]) -> None:
        for target, outcome in done:
            if isinstance(target, IndexFile):
                if isinstance(outcome, Page):
                    self._take_index(target, outcome)
            elif isinstance(outcome, Page):
                self._take_page(target, outcome)
            elif isinstance(outcome, PageRefused) or outcome.status == 429:
                self._left_unread |= not isinstance(outcome, Redirected)
            elif not isinstance(outcome, PageNotFound):
                self.errors.append(outcome)

    def _take_page(self, candidate: Candidate, page: Page) -> None:
        url = page.url or candidate.url
        self._frontier.discard(self._frontier.at(url, candidate.depth))
        coverage = 0.0
        # Several addresses may give one page, such as a site's own "not found".
        if page.markdown not in self._texts:
            self._texts.add(page.markdown)
            read = ReadPage(url, page, candidate, self._query)
            self.pages.append(read)
            coverage = 0 if read.is_list else read.coverage(self._query.weights())
        self._frontier.add_links(mentions_on(page, url), candidate, coverage)

    def _take_index(self, file: IndexFile, page: Page) -> None:
        index = indexes.parsed(file.parser, page.markdown, file.root, self._query)
        self._frontier.add_index(index)
        self._files += sitemap_files(index.sitemaps, self.scope, self._query)
        if self._frontier.has_full_text:
            self._reads_left = min(self._reads_left, _READS_AFTER_SEARCH_INDEX)
            self._files.clear()
