"""Paging through a long page, and asking it a question."""

import random

import pytest

from search_failover import InvalidRequest, Page
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, engine, gateway_with

URL = "https://example.com/page"
CODE = "```python\ndef one():\n    pass\n\n\ndef two():\n    pass\n```"


def serving(markdown):
    return engine("floor", kind=FakeFetch, floor=True, answer=Page(markdown))


async def parts(gateway, **arguments):
    found, start = [], 0
    while start is not None:
        reply = await gateway.fetch(URL, start_index=start, **arguments)
        found.append(reply.content)
        start = reply.next_start_index
    return found


@pytest.mark.parametrize("arguments", [{}, {"use_cache": False}, {"provider": "floor"}])
@virtual_time
async def test_parts_add_up_to_the_page_break_between_blocks_and_need_one_download(arguments):
    dice = random.Random(1)
    markdown = "\n\n".join(
        dice.choice([CODE, f"## Part {n}", "word " * dice.randint(1, 30) + "end."]) for n in range(200)
    )
    site = serving(markdown)
    async with gateway_with(site) as gateway:
        found = await parts(gateway, max_length=400, **arguments)
    assert "".join(found) == markdown
    assert all(
        len(part) <= 400 and part.endswith("\n\n") and part.count("```") % 2 == 0 for part in found[:-1]
    )
    assert len(site.seen) == 1


@pytest.mark.parametrize(
    "markdown", ["x" * 999, "汉字。" * 333, "```\n" + "line\n" * 200 + "```", "a" + "\n" * 999 + "b"]
)
@pytest.mark.parametrize("max_length", [1, 100])
@virtual_time
async def test_a_block_longer_than_a_part_loses_nothing(markdown, max_length):
    async with gateway_with(serving(markdown[:150] + "z" if max_length == 1 else markdown)) as gateway:
        found = await parts(gateway, max_length=max_length)
    assert "".join(found) == (markdown[:150] + "z" if max_length == 1 else markdown)
    assert max(map(len, found)) <= max_length


@virtual_time
async def test_starting_past_the_end_is_explained():
    async with gateway_with(serving("short")) as gateway:
        with pytest.raises(InvalidRequest, match="has 5 characters"):
            await gateway.fetch(URL, start_index=5)


FILLER = "\n\n".join(
    f"Paragraph {n} describes the project and its history at some length." for n in range(150)
)
MANUAL = f"""# Manual

{FILLER}

## Networking

### Timeouts

To cancel a slow request, set a deadline like this:

```python
# seconds
client = Client(deadline=5)
```

## 数据库

连接池的大小默认为十，可以在配置文件中修改。

备份每天凌晨执行一次。

## History

{FILLER}"""


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "How do I cancel slow requests?",
            "## Networking\n\n### Timeouts\n\nTo cancel a slow request, set a deadline like this:"
            "\n\n```python\n# seconds\nclient = Client(deadline=5)\n```",
        ),
        ("如何修改连接池大小", "## 数据库\n\n连接池的大小默认为十，可以在配置文件中修改。"),
    ],
)
@virtual_time
async def test_a_query_returns_the_passages_that_answer_it_under_their_headings(query, expected):
    async with gateway_with(serving(MANUAL)) as gateway:
        reply = await gateway.fetch(URL, query=query)
    assert f"(start_index={MANUAL.index(expected)})\n\n{expected}" in reply.content
    assert (reply.total_chars, reply.next_start_index) == (len(MANUAL), None)


@virtual_time
async def test_passages_keep_to_max_length_and_a_query_without_a_match_gets_the_page():
    async with gateway_with(serving(MANUAL)) as gateway:
        assert 300 < len((await gateway.fetch(URL, query="project history", max_length=500)).content) <= 500
        unmatched = await gateway.fetch(URL, query="zebra")
    assert MANUAL.startswith(unmatched.content)
    assert "No passage matches" in unmatched.meta.note


REFERENCE = f"""{FILLER}

## Options

--dry-run

Show what would happen.

--run

Dry the paint first.

## `open(path)`

## `close(handle)`

Frees it.

Call it once.

## Notes

Jobs stop at noon."""


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("--dry-run", "## Options\n\n--dry-run\n\nShow what would happen."),
        ("open", "## `open(path)`"),
        ("close", "## `close(handle)`\n\nFrees it.\n\nCall it once."),
        ("stopping", "## Notes\n\nJobs stop at noon."),
    ],
)
@virtual_time
async def test_a_term_comes_with_its_description_and_a_bare_heading_is_found(query, expected):
    async with gateway_with(serving(REFERENCE)) as gateway:
        assert expected in (await gateway.fetch(URL, query=query, max_length=len(expected) + 100)).content


@virtual_time
async def test_no_part_ends_on_a_heading_or_inside_the_code_of_a_list_item():
    section = "## Step\n\n- ```\n  one\n\n  two\n  ```\n\n"
    async with gateway_with(serving(section * 9)) as gateway:
        assert (await parts(gateway, max_length=2 * len(section) - 6))[:-1] == [section] * 8


@virtual_time
async def test_a_later_part_from_a_new_download_says_so():
    async with gateway_with(serving(MANUAL)) as gateway:
        assert "downloaded anew" in (await gateway.fetch(URL, start_index=100)).meta.note
        assert (await gateway.fetch(URL, start_index=200)).meta.note is None


async def test_a_large_page_loses_its_control_characters_and_nothing_else():
    async with gateway_with(serving("tide\t\x07" * 50_000 + "end")) as gateway:
        assert (await gateway.fetch(URL)).total_chars == 250_003
