"""What a fetch says about a query that the page cannot answer, and about a table's later parts."""

import pytest

from search_failover import Hit, Page, ThinPage
from tests.reading.test_excerpts import filler
from tests.support.fakes import FakeFetch, engine, gateway_with

URL = "https://example.com/page"
API = f"""# fs

{filler(40, "The fs module")}

### `fs.mkdtemp(prefix)`

Creates a temporary folder.

### `fs.rm(path)`

Obeys `--[no-]force`, max\\_wal\\_size, ﬁle_name, open**Dir** and `%j`. It is not to be
used on a [caf\u0065\u0301 network](https://example.com/net#drive_letter), or with Path.touch.

### `readLines()`

{filler(40, "A mirror")}"""


async def fetched(page, **options):
    answer = Page(page) if isinstance(page, str) else page
    reader = engine("reader", kind=FakeFetch, floor=True, delay=0, answer=answer)
    async with gateway_with(reader, config={"store": "memory"}) as gateway:
        return await gateway.fetch(URL, **options)


@pytest.mark.parametrize(
    "query", ["fs.mkdtempDisposable", "--mirror", "fs.cp()", "min_wal_size", "%Q", '"temporary module"']
)
async def test_an_absent_name_or_phrase_gets_a_note_and_no_text(query):
    reply = await fetched(API, query=query)
    assert reply.meta.note.startswith(f'"{query.strip(chr(34))}" does not occur in this page.')
    assert (reply.content, "More matches" in reply.meta.note) == ("", False)


async def test_words_that_only_frame_the_question_leave_the_reply_short():
    assert (await fetched(API, query="how to use fs.mkdtempDisposable")).content == ""


async def test_similar_names_are_offered_and_the_rest_of_a_query_is_still_answered():
    reply = await fetched(API, query="fs.mkdtempDisposable temporary folder")
    assert reply.meta.note.endswith("does not occur in this page. Similar names that do: fs.mkdtemp.")
    assert "Creates a temporary folder." in reply.content


@pytest.mark.parametrize(
    "query",
    [
        *["FS.MKDTEMP", "filehandle.readLines", "pathlib.Path.touch()", "--force", "--no-force", "%j"],
        *["max_wal_size", "file_name", "openDir", "drive_letter", "`fs.rm`", "only_in_title"],
        *['"not to be used on a café network"', "“Temporary Folder”", "read-only, e.g. at 3.5 o'clock"],
    ],
)
async def test_what_occurs_in_any_spelling_is_never_called_absent(query):
    reply = await fetched(Page(API, title="only_in_title"), query=query)
    assert "does not occur" not in (reply.meta.note or "")


@pytest.mark.parametrize("page", [Page(API, next_page=f"{URL}/2"), ThinPage(Page(API))])
async def test_nothing_is_called_absent_from_a_page_that_was_not_read_whole(page):
    reply = await fetched(page, query="fs.mkdtempDisposable")
    assert reply.content and "does not occur" not in (reply.meta.note or "")


@pytest.mark.parametrize("query", ['"to be or not to be"', "ship_tide", 'harbour ship "not to be"'])
async def test_the_places_of_a_name_or_phrase_come_first(query):
    place = "She said ship_tide, to be or not to be, and went below for the rest of the long afternoon."
    page = f"## Ship and tide\n\n{filler(200)}\n\n## Other\n\n{place}"
    assert place in (await fetched(page, query=query, max_length=250)).content


async def test_a_search_says_what_none_of_its_pages_has():
    finder = engine("one", delay=0, answer=[Hit(f"{URL}/{n}", "Title", "Snippet.") for n in range(2)])
    reader = engine("reader", kind=FakeFetch, floor=True, delay=0, answer=Page(API))
    async with gateway_with(finder, reader) as gateway:
        reply = await gateway.search("fs.mkdtempDisposable", read=2)
    assert reply.meta.note == '"fs.mkdtempDisposable" does not occur in result 1, 2.'
    assert [result.snippet for result in reply.results] == ["Snippet."] * 2


PAGES = {
    "English": "The package is removed with apt, and this is how you free the disk.",
    "German": "Das Paket wird mit apt entfernt, und die Platte ist größer.",
    "Russian": "Пакет удаляется из системы с помощью apt, и на диске есть место.",
    "Chinese": "使用 apt 删除软件包，可以释放磁盘空间。",
    "Japanese": "パッケージは apt で削除され、ディスクが空きます。",
}
QUERIES = {
    "English": ["how to remove a package with apt", "remove package"],
    "German": ["wie wird ein Paket mit apt entfernt", "Paket löschen"],
    "Russian": ["как удалить пакет apt"],
    "Chinese": ["apt 删除软件包"],
    "Japanese": ["apt パッケージの削除"],
}


@pytest.mark.parametrize("language", PAGES)
async def test_a_query_in_another_language_is_told_the_pages(language):
    page = "\n\n".join([PAGES[language]] * 5)
    for asked_in, queries in [*QUERIES.items(), (language, ["apt", "apt-get --purge"])]:
        for query in queries:
            note = (await fetched(page, query=query)).meta.note or ""
            assert (f"The page is in {language};" in note) == (asked_in != language), query


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Intro.\n\n| **Port** | [Depth](https://example.com/d) |\n| --- | --- |", "| port{} | 9 |"),
        ("Port,Depth", "port{},9"),
    ],
)
async def test_a_later_part_of_a_table_names_its_columns(header, row):
    page = "\n".join([header, *map(row.format, range(3000))])
    first = await fetched(page)
    later = await fetched(page, start_index=first.next_start_index)
    assert (first.columns, later.columns) == (None, ["Port", "Depth"])
    assert '"columns":["Port","Depth"]' in later.to_text().partition("\n")[0]
    assert (await fetched(API, start_index=500)).columns is None
