"""Pages in the shapes that users of fetch tools have reported, through the gateway."""

import json
from pathlib import Path

import pytest

from search_failover import CallFailed, Gateway
from search_failover_local import engine
from tests.simulator import Reply
from tests.support.site import Site

FOLDER = Path(__file__).parents[3] / "shared" / "cases"
CASES = [
    {**case, "path": folder / case["file"]}
    for folder in (FOLDER, FOLDER / "open")
    if folder.is_dir()
    for case in json.loads((folder / "cases.json").read_bytes())
    if folder == FOLDER or case["file"].endswith((".html", ".docx", ".pptx", ".xlsx", ".pdf"))
]
CONFIG = {"providers": ["local"], "network": {"allow": ["127.0.0.0/8"]}}


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        yield site


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
async def test_a_reported_page_reads_as_it_should(site, case):
    path = case.get("url_path", f"/{case['file']}")
    headers = {"content-type": case["content_type"], **case.get("headers", {})}
    site.pages[path.partition("?")[0]] = Reply(200, case["path"].read_bytes(), headers)
    async with Gateway(CONFIG, plugins=[engine], discover=False) as gateway:
        try:
            content = (await gateway.fetch(site.url + path)).content
        except CallFailed:
            content = ""
    assert [text for text in case["must_contain"] if text not in content] == []
    assert [text for text in case["must_not_contain"] if text in content] == []
