"""What a real browser makes of pages."""

import asyncio
import time

from tests.browser.rig import STORY, app, html, needs_browser
from tests.simulator import Reply
from tests.support.fakes import FakeFetch, engine, outcome, trail
from tests.support.site import Site, text

pytestmark = needs_browser


def slowly(reply, seconds):
    def answer(handler):
        time.sleep(seconds)
        handler.wfile.write(reply.head(len(reply.content())) + reply.content())

    return answer


async def test_a_shell_is_read_with_all_that_its_scripts_write(site, chain):
    source = """
    show(STORY); alert("a"); confirm("b"); open("/pop-up"); print()
    root.insertAdjacentHTML("beforeend", `<style>.gone {display: none} .box {display: block}</style>
      <p class=gone>Never shown.</p><p><span class=box>Two</span><span class=box>boxes.</span></p>
      <div id=one><b slot=a>slotted</b><b>Unslotted.</b></div><div id=two></div>
      <iframe src="http://frames.example:${location.port}/in/frame"></iframe>
      <img src=/image><video src=/video autoplay></video><a id=file href=/file download></a>
      <form><input name=childNodes><input name=attributes></form>
      <p id=clock></p><div style="height: 5000px"></div><hr id=far>`)
    one.attachShadow({mode: "open"}).innerHTML = "<p>Open and <slot name=a>empty</slot>.</p>"
    two.attachShadow({mode: "closed"}).innerHTML = "<p>Closed root.</p>"
    new IntersectionObserver(([seen]) => seen.isIntersecting && show("Far below.")).observe(far)
    setInterval(() => clock.textContent = Date.now(), 50)
    setTimeout(async () => show(await (await fetch("/data")).text()), 300)
    """
    frame = html(
        "<script>setTimeout(() => document.write('<p>In <a href=next>a frame</a>.</p>'), 200)</script>"
    )
    site.pages = {"/": app(source), "/in/frame": frame, "/data": slowly(text("Late data."), 0.3)}
    remote = engine("remote", kind=FakeFetch)
    reply = await chain(remote).fetch(site.url)
    assert (reply.meta.provider_used, trail(reply)) == ("browser", ["local:thin"])
    assert [note.facts["text"][:16] for note in reply.meta.notes] == ["The page's video"]
    framed = f"In [a frame](http://frames.example:{site.port}/in/next)."
    wanted = (
        STORY.strip(),
        "Two boxes.",
        "Open and **slotted**.",
        "Closed root.",
        "Far below.",
        "Late data.",
    )
    assert [words for words in (*wanted, framed) if words not in reply.content] == []
    assert [words for words in ("Never shown", "Unslotted", "empty") if words in reply.content] == []
    assert {path for path, _ in site.requests} <= {"/", "/in/frame", "/data", "/favicon.ico"}
    assert "Chrome/" in (agent := dict(site.requests)["/data"]["user-agent"]) and "search-failover/" in agent


async def test_a_wall_that_lets_browsers_through_is_passed_and_no_cookie_outlives_the_page(site, chain):
    def gate(handler):
        wall = html("<script>document.cookie = 'pass=1'; location.reload()</script>", 403)
        slowly(html(f"<p>{STORY}</p>") if handler.headers["cookie"] else wall, 0)(handler)

    site.pages["/"], gateway = gate, chain()
    reply = await gateway.fetch(site.url)
    assert (reply.content, trail(reply)) == (STORY.strip(), ["local:blocked"])
    site.requests.clear()
    await gateway.fetch(site.url, provider="browser")
    assert site.requests[0][1]["cookie"] is None


async def test_each_kind_of_trouble_is_told_and_none_cools_the_browser(site, chain):
    download = Reply(200, b"PK", {"content-type": "application/zip", "content-disposition": "attachment"})
    site.pages = {
        "/wall": html("<h1>Just a moment...</h1><form id=challenge-form></form>"),
        "/gone": app("location = '/missing'"),
        "/file": download,
        "/partial": app("show(STORY); fetch('/data')"),
        "/data": Reply(503),
        "/huge": app(
            "show(STORY); root.insertAdjacentHTML('beforeend', `<p hidden>${'<br>'.repeat(100001)}`)"
        ),
    }
    site.pages["/missing"] = html("<h1>No such page</h1>", 404)
    gateway = chain()
    urls = (
        f"http://{path}.example:{site.port}/{path}" for path in ("wall", "gone", "file", "partial", "huge")
    )
    *failed, partial, huge = await asyncio.gather(
        *(outcome(gateway.fetch(it, provider="browser")) for it in urls)
    )
    assert list(map(trail, failed)) == [["browser:blocked"], ["browser:not_found"], ["browser:request_error"]]
    assert "requests failed" in partial.meta.note and "too large" in huge.meta.note
    assert {provider.state for provider in (await gateway.status()).providers} == {"active"}


async def test_a_page_that_never_ends_is_given_up_and_the_next_is_read(site, chain):
    site.pages = {"/": app("for (;;);"), "/next": app("show(STORY)")}
    reply = await outcome(chain(timeout_ms=1500).fetch(site.url, provider="browser"))
    assert trail(reply) in (["browser:request_error"], ["browser:timeout"])
    assert (await chain().fetch(f"{site.url}/next")).content == STORY.strip()


async def test_a_page_is_kept_no_longer_than_its_data_allows(chain):
    source = "fetch(location.pathname + '.txt').then(it => it.text()).then(show)"
    with Site() as proxy:
        for name, control in (("open", "max-age=600"), ("own", "no-store")):
            proxy.pages[f"/{name}"] = app(source, etag='"shell"')
            proxy.pages[f"/{name}.txt"] = text(STORY, cache_control=control)
        gateway = chain(network={"proxy": proxy.url})
        urls = [f"http://public.example/{name}" for name in ("open", "own")]
        await asyncio.gather(*map(gateway.fetch, urls))
        assert (await gateway.status()).cache.entries == 1
        assert (await gateway.fetch(urls[0])).meta.cache_hit


async def test_a_rendered_page_has_its_menus_links_its_next_page_and_its_notes(site, chain):
    more = "<nav><a href=/?page=2>Next</a></nav><p>Subscribe to continue reading.</p>"
    site.pages = {"/": app(f"show(STORY); root.insertAdjacentHTML('beforeend', '{more}')")}
    reply = await chain().fetch(site.url, format="links")
    assert (reply.meta.provider_used, reply.content) == ("browser", f"[Next]({site.url}/?page=2)")
    assert (reply.next_page, "paywall" in reply.meta.note) == (f"{site.url}/?page=2", True)
