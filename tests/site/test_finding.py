"""The `site` engine finds a page by links and indexes, and returns only pages that match."""

import gzip
import json

import pytest

from tests.site.pages import ANSWER, FILLER, HOME, asked, file, found, haystack, page, search
from tests.support.site import redirect


async def test_it_follows_menus_best_first_and_read_reuses_the_page(site, gateway):
    site.pages = haystack() | {
        "/animals/": page("Animals", links=[("wombat.html", "Wombats"), ("q.html", "Quokkas")]),
        "/animals/q.html": page("Quokkas", ANSWER),
    }
    links = [(f"/p{number}.html", f"Part {number}") for number in range(60)]
    site.pages["/"] = page("Handbook", links=[*links, ("/animals/", "Feeding the animals")])
    reply = await search(gateway, read=3)
    assert found(reply) == ["/animals/q.html"]
    assert ANSWER in reply.results[0].content
    assert asked(site).count("/animals/q.html") == 1
    assert len(site.requests) < 16
    pages = [path for path in asked(site) if path in site.pages]
    assert f"Looked at {len(pages)} pages under docs.example" in reply.meta.note


SITEMAP = "<urlset><url><loc>{}/care/quokka-feeding</loc></url><url><loc>{}/about</loc></url></urlset>"
OWN_SITEMAP = SITEMAP.format(HOME, HOME)
SPHINX = {
    "docnames": ["index", "care/x"],
    "titles": ["Handbook", "Part X"],
    "terms": {"quokka": 1, "feed": [1], "schedul": [0, 1]},
    "titleterms": {},
}
OLD_SPHINX = 'docnames:["index","care/x"],titles:["a,b:","X"],terms:{quokka:1,"feed":[1]},titleterms:{}'
MDBOOK = {
    "doc_urls": ["care/x.html#top"],
    "index": {"documentStore": {"docs": {"0": {"title": "It's X", "body": ANSWER}}}},
}
MDBOOK_QUOTED = json.dumps(MDBOOK).replace("'", "\\'")
RECORD = {"title": "Part X", "text": ANSWER}
MKDOCS = json.dumps({"docs": [{"location": "care/x/#top", **RECORD}]})


@pytest.mark.parametrize(
    ("script", "files", "path"),
    [
        ("", {"/llms.txt": "# Handbook\n\n- [Part X](care/x.md): when a quokka feeds"}, "/care/x.md"),
        ("", {"/sitemap.xml": OWN_SITEMAP}, "/care/quokka-feeding"),
        ("", {"/sitemap.xml": SITEMAP.format(*["https://origin.example/v"] * 2)}, "/care/quokka-feeding"),
        (
            "",
            {
                "/robots.txt": f"Sitemap: {HOME}/maps.xml",
                "/maps.xml": f"<sitemapindex><sitemap><loc>{HOME}/1.xml.gz</loc></sitemap></sitemapindex>",
                "/1.xml.gz": gzip.compress(OWN_SITEMAP.encode()),
            },
            "/care/quokka-feeding",
        ),
        (
            "_static/doctools.js",
            {"/searchindex.js": f"Search.setIndex({json.dumps(SPHINX)})"},
            "/care/x.html",
        ),
        ("_static/doctools.js", {"/searchindex.js": f"Search.setIndex({{{OLD_SPHINX}}})"}, "/care/x.html"),
        ("", {"/searchindex.js": f"Search.setIndex({json.dumps(SPHINX)})"}, "/care/x.html"),
        ("search/main.js", {"/search/search_index.json": MKDOCS}, "/care/x/"),
        ("", {"/search/search_index.json": MKDOCS}, "/care/x/"),
        ("searcher.js", {"/searchindex.js": f"Object.assign(s, {json.dumps(MDBOOK)});"}, "/care/x.html"),
        ("searchindex-7a.js", {"/searchindex-7a.js": f"s = JSON.parse('{MDBOOK_QUOTED}');"}, "/care/x.html"),
        ("assets/documenter.js", {"/search_index.js": f"var documenterSearchIndex = {MKDOCS}"}, "/care/x/"),
        ("pkgdown.js", {"/search.json": json.dumps([{"path": "/care/x", **RECORD}])}, "/care/x"),
        (
            "assets/js/just-the-docs.js",
            {"/assets/js/search-data.json": json.dumps({"0": {"url": "/care/x", "content": ANSWER}})},
            "/care/x",
        ),
        ("menudata.js", {"/menudata.js": 'var m={children:[{text:"Quokkas",url:"x.html"}]}'}, "/x.html"),
    ],
)
async def test_an_index_leads_to_a_page_that_nothing_links_to(site, gateway, script, files, path):
    site.pages = haystack(30, head=script and f'<script src="{script}"></script>')
    site.pages |= {name: file(text) for name, text in files.items()} | {path: page("Part X", ANSWER)}
    assert found(await search(gateway, "quokka feeding")) == [path]


async def test_an_index_page_is_followed_but_is_not_the_answer(site, gateway):
    entries = "".join(f'<dt>{word}<dd><a href="p{n}.html">Part {n}</a>' for n, word in enumerate("abcdefgh"))
    index = (
        f'<title>Index</title><dl>{entries}<dt>quokka, feeding schedule<dd><a href="x.html">Part X</a></dl>'
    )
    site.pages = haystack() | {"/a-z.html": file(index, "text/html"), "/x.html": page("Part X", ANSWER)}
    links = [(f"/p{number}.html", f"Part {number}") for number in range(60)]
    site.pages["/"] = page("Handbook", links=[*links, ("a-z.html", "Index")])
    assert found(await search(gateway))[0] == "/x.html"


async def test_a_folder_without_a_page_is_searched_through_the_sitemap(site, gateway):
    site.pages = {"/sitemap.xml": file(OWN_SITEMAP), "/care/quokka-feeding": page("Quokkas", ANSWER)}
    for _ in ("asked", "known to be missing"):
        assert found(await search(gateway, start=f"{HOME}/care/")) == ["/care/quokka-feeding"]
    assert "/about" not in asked(site)


async def test_the_language_and_version_of_the_front_page_come_first(site, gateway):
    editions = ["de/3.2", "en/2.0", "fr/3.2", "ja/3.2", "en/1.0", "en/3.2"]
    site.pages = {f"/{it}/quokka": page("Quokkas", f"{ANSWER} ({it})") for it in editions}
    site.pages |= {
        "/": redirect("/en/3.2/"),
        "/en/3.2/": page("Handbook", links=[(it, "Quokkas") for it in site.pages]),
    }
    assert found(await search(gateway))[0] == "/en/3.2/quokka"


@pytest.mark.parametrize(
    ("query", "paths", "note"),
    [
        ("quokka feeding schedule", ["/a"], "Looked at 3 pages"),
        ("袋鼠在什么时间喂食", ["/b"], "Looked at 3 pages"),
        ("kubernetes ingress schedule", [], "which is all that could be found there"),
        ("max_feeding_schedule default", [], 'None of the pages read has "max_feeding_schedule"'),
        ('quokka "twice a week"', [], 'None of the pages read has "twice a week"'),
        ('"twice a day"', ["/a"], "Looked at 3 pages"),
    ],
)
async def test_only_pages_that_really_match_are_returned(site, gateway, query, paths, note):
    site.pages = {
        "/": page("Handbook", links=[("/a", "One"), ("/b", "Two")]),
        "/a": page("One", ANSWER),
        "/b": page(
            "Two",
            "The max and default cleaning schedule. 袋鼠每天的喂食时间是早晨。",
            head="<meta charset=utf-8>",
        ),
    }
    reply = await search(gateway, query)
    assert found(reply) == paths
    assert note in reply.meta.note


async def test_finding_nothing_in_part_of_a_site_is_not_called_finding_nothing_in_all(site, gateway):
    site.pages = haystack()
    reply = await search(gateway)
    assert not reply.results
    assert "The rest of the site was not read" in reply.meta.note


async def test_two_sites_are_both_searched_and_one_that_fails_is_named(site, gateway):
    site.pages = {"/a/": page("Quokkas", ANSWER), "/b/": page("Diet", ANSWER)}
    starts = [f"{HOME}/a/", f"{HOME}/b/", f"{HOME}/c/"]
    reply = await gateway.search("quokka feeding", include_domains=starts, provider="site")
    assert found(reply) == ["/a/", "/b/"]
    assert f"{HOME}/c/ could not be searched" in reply.meta.note


@pytest.mark.parametrize("name", ["index.html", "manual_toc.html"])
async def test_a_page_at_the_start_stands_for_its_folder(site, gateway, name):
    site.pages = {path: page("A", f"{ANSWER} {path}") for path in ("/3.2/a", "/a")}
    site.pages[f"/3.2/{name}"] = page("Handbook", links=[(path, "Quokkas") for path in site.pages])
    assert found(await search(gateway, start=f"{HOME}/3.2/{name}")) == ["/3.2/a"]


async def test_a_snippet_is_the_best_passage_without_markup_or_the_next_heading(site, gateway):
    html = f"<h1>Zoo</h1><p>{FILLER}<dl><dt>diet<dd>{ANSWER}</dl><h2>See also</h2><p>{FILLER}"
    site.pages = {"/": file(html, "text/html")}
    assert (await search(gateway)).results[0].snippet == ANSWER


async def test_a_copy_of_the_whole_manual_is_read_when_no_link_matches(site, gateway):
    links = [(f"/p{number}.html", f"Part {number}") for number in range(60)]
    site.pages = haystack() | {"/print.html": page("Handbook", ANSWER)}
    site.pages["/"] = page("Handbook", links=[*links, ("print.html", "Print this book")])
    assert found(await search(gateway)) == ["/print.html"]
