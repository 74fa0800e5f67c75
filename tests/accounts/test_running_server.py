import json

import httpx

from search_failover_hosts.ui.app import SettingsPage


async def test_a_running_server_uses_what_the_command_and_the_page_save(installation, simulator, run):
    installation.configure("brave", "tavily", "duckduckgo", keys=False)

    async with installation.mcp() as server, installation.gateway() as gateway:
        page = SettingsPage(gateway)
        headers = {"Authorization": f"Bearer {page.path.partition('=')[2]}"}
        browser = httpx.AsyncClient(
            transport=httpx.ASGITransport(page), base_url="http://127.0.0.1/api/", headers=headers
        )

        async def answered_by(query):
            reply = await server.call_tool("search", {"query": query})
            return json.loads(reply.content[0].text)["meta"]["provider_used"]

        assert await answered_by("one") == "duckduckgo"

        run("keys", "add", "tavily", input=simulator["tavily"].key())
        assert await answered_by("two") == "tavily"

        account = {"engine": "brave", "label": "", "key": simulator["brave"].key()}
        on = (await browser.post("accounts/add", json=account)).json()["settings"]["order"]
        assert await answered_by("three") == "brave"

        change = {"was": on, "now": ["tavily", "brave", "duckduckgo"]}
        await browser.post("settings", json={"changes": {"order": change}})
        assert await answered_by("four") == "tavily"
