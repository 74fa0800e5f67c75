import random
import string

import pytest

from search_failover import PageBlocked
from search_failover.text.secrets import Secrecy, secrecy
from search_failover_gdocs import GoogleDocs
from tests.simulator import Reply
from tests.simulator.protocols.gdocs import SAMPLE, SIGN_IN
from tests.sites.test_github import on_disk
from tests.support.fakes import outcome, trail
from tests.support.site import Site

DOCS = "https://docs.google.com"
DOCUMENT = f"{DOCS}/document/d/{SAMPLE}/edit?usp=sharing"


@pytest.fixture
def google(simulator):
    return simulator["gdocs"]


@pytest.mark.parametrize(
    ("url", "claimed"),
    [
        (DOCUMENT, True),
        (f"{DOCS}/spreadsheets/u/1/d/{SAMPLE}", True),
        (f"{DOCS}/a/example.org/presentation/d/{SAMPLE}/present", True),
        (f"{DOCS}/document/d/e/{SAMPLE}/pub", False),
        (f"{DOCS}/spreadsheets/d/{SAMPLE}/export?format=csv", False),
        (f"{DOCS}/forms/d/{SAMPLE}/edit", False),
        (f"{DOCS}.example/document/d/{SAMPLE}/edit", False),
    ],
)
def test_it_claims_only_the_editors_links(url, claimed):
    assert GoogleDocs().claims(url) is claimed


async def test_a_document_is_read_from_its_export_and_kept_off_the_disk(google, chain, home):
    gateway = chain("gdocs")
    reply = await gateway.fetch(DOCUMENT)
    assert (reply.content, reply.title, reply.url) == ("The tide is in.", "Marées", DOCUMENT)
    await gateway.aclose()
    assert not on_disk(home, "The tide is in.") and not on_disk(home, SAMPLE)


@pytest.mark.parametrize(
    ("link", "path", "params"),
    [
        ("spreadsheets/d/{}/edit", "spreadsheets/d/{}/export", {"format": "xlsx"}),
        ("spreadsheets/d/{}/edit?gid=42", "spreadsheets/d/{}/export", {"format": "xlsx", "gid": "42"}),
        ("presentation/d/{}/edit", "presentation/d/{}/export/pptx", {}),
    ],
)
async def test_each_kind_has_its_export(google, chain, link, path, params):
    await chain("gdocs").fetch(f"{DOCS}/{link.format(SAMPLE)}")
    assert (google.requests[0].path, google.requests[0].params) == (f"/{path.format(SAMPLE)}", params)


async def test_a_file_past_the_size_limit_comes_as_plain_text(google, chain):
    google.files[SAMPLE] = b"PK" + bytes(20_000_000)
    reply = await chain("gdocs").fetch(DOCUMENT)
    assert (reply.content, "too large" in reply.meta.note) == ("The plain text.", True)


@pytest.mark.parametrize(
    "answer", [SIGN_IN, Reply(401), Reply(200, '<form action="https://accounts.google.com/signin">')]
)
async def test_a_private_document_says_so(google, chain, answer):
    google.files[SAMPLE] = answer
    reply = await outcome(chain("gdocs").fetch(DOCUMENT))
    assert "the document is private" in reply.meta.note
    assert (trail(reply), len(google.requests)) == (["gdocs:request_error"], 1)


@pytest.mark.parametrize(
    "fault", ["page_not_found", "rate_limited", "server_error", "html", "drop", Reply(403)]
)
async def test_any_other_failure_falls_back_to_local_and_no_further(google, chain, fault):
    google.fail(fault)
    reply = await outcome(chain("gdocs", answer=PageBlocked("login")).fetch(DOCUMENT))
    assert [step.provider for step in reply.meta.fallback_chain] == ["gdocs", "local"]


async def test_a_redirect_takes_the_id_to_no_other_host(google, chain):
    with Site() as other:
        google.files[SAMPLE] = Reply(302, "", {"Location": f"{other.url}/{SAMPLE}"})
        await chain("gdocs").fetch(DOCUMENT)
    assert (len(google.requests), other.requests) == (1, [])


def test_every_id_counts_as_a_possible_secret():
    rng, alphabet = random.Random(0), f"{string.ascii_letters}{string.digits}-_"
    ids = ["1" + "".join(rng.choices(alphabet, k=43)) for _ in range(2000)]
    assert [it for it in ids if secrecy(f"{DOCS}/document/d/{it}/edit") is Secrecy.OPEN] == []
