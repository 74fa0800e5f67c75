"""What core does for every engine that is a program."""

import asyncio
import json
import os
import tempfile
from pathlib import Path

import pytest

from search_failover import InvalidRequest, last_json_object
from tests.social.programs import POST, WINDOWS, Program, grok_reply, needs_an_executable
from tests.support.fakes import trail

AWKWARD = '/logout --yolo "; touch made & echo %PATH% $(id) `id` @~/notes.txt @../up @ada 推特'


async def test_a_program_gets_an_empty_folder_no_input_and_none_of_our_keys(grok, installation, search):
    installation.environ |= {"XAI_API_KEY": "xai-secret", "TAVILY_API_KEY": "tvly-secret", "LANG": "C.UTF-8"}
    await search(provider="grok")
    await search(provider="grok")
    first, second = grok.runs
    assert (first["files"], first["stdin"]) == ([], "")
    assert len({first["folder"], second["folder"], str(Path.cwd())}) == 3
    assert "-secret" not in json.dumps(first["environ"])
    assert first["environ"]["LANG"] == "C.UTF-8"
    await grok.left_nothing()


async def test_a_repository_above_the_temporary_folder_is_hidden(grok, search, tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    await search(provider="grok")
    assert grok.runs[0]["repository"]


@pytest.mark.parametrize("name", ["grok", pytest.param("agy", marks=needs_an_executable)])
async def test_a_query_is_only_ever_quoted_data_at_the_end_of_the_prompt(name, request, search):
    program = request.getfixturevalue(name)
    assert (await search(f"{AWKWARD} /skill", provider=name)).results
    (run,) = program.runs
    quoted = run["prompt"].splitlines()[-1]
    assert run["prompt"].startswith("Search ")
    assert json.loads(quoted) == f"{AWKWARD} /skill"
    assert [sign for sign in (" /", "@~", "@..", "@ada") if sign in quoted] == ["@ada"]
    assert [word for word in run["arguments"] if "logout" in word] == [run["prompt"]] * (name == "agy")


@pytest.mark.skipif(not WINDOWS, reason="batch files are Windows's")
async def test_a_batch_file_is_never_given_the_query_as_an_argument(agy, search):
    reply = await search("a & b")
    assert trail(reply) == ["antigravity:request_error"]
    assert "options.path" in reply.meta.note
    assert not agy.runs


async def test_a_program_that_ignores_sigterm_times_out_and_is_killed_with_its_child(
    grok, installation, search
):
    installation.configure({"name": "grok", "timeout_ms": 1500 if WINDOWS else 600})
    grok.hangs()
    assert trail(await search(provider="grok")) == ["grok:timeout"]
    await grok.left_nothing()


@pytest.mark.parametrize("impatient", [False, True], ids=["once", "again and again"])
async def test_cancelling_ends_the_whole_tree_and_penalises_nobody(impatient, grok, installation):
    grok.hangs()
    async with installation.gateway() as gateway:
        others = asyncio.all_tasks()
        call = asyncio.create_task(gateway.search("uv", source="x"))
        await grok.started()
        assert grok.living == 2
        call.cancel()
        for _ in range(3 * impatient):
            await asyncio.sleep(0.01)
            for task in asyncio.all_tasks() - others:
                task.cancel()
        await grok.left_nothing()
        grok.prints(grok_reply(POST))
        reply = await gateway.search("uv", source="x")
    assert (reply.meta.provider_used, trail(reply)) == ("grok", [])


async def test_a_grandchild_that_holds_stdout_does_not_hold_the_answer(grok, installation, search):
    installation.configure({"name": "grok", "timeout_ms": 10_000})
    grok.prints(grok_reply(POST), grandchild=True)
    assert (await search(provider="grok")).results
    await grok.left_nothing()


async def test_endless_output_is_cut_off(grok, search):
    grok.prints(endless=True)
    reply = await search(provider="grok")
    assert trail(reply) == ["grok:server_error"]
    assert "more than 4000000 bytes" in reply.meta.note
    await grok.left_nothing()


async def test_a_character_split_between_writes_arrives_whole_amid_log_lines(grok, search):
    answer = json.dumps(grok_reply(POST | {"snippet": "很快 🚀"}), ensure_ascii=False)
    grok.prints(f'starting {{"half\n{answer}\n\udcff{{"level": "info"}}\n')
    assert (await search(provider="grok")).results[0].snippet == "很快 🚀"


async def test_keys_in_a_programs_output_are_redacted_before_it_is_cut(grok, installation, search, home):
    keys = ["tvly-first-0123456789abcdef", "tvly-sibling-0123456789abcdef"]
    installation.environ["TAVILY_API_KEY"] = ",".join(keys)
    grok.prints(stderr=f"\x1b[31m{keys[0]} Bearer own.login.token {'x' * 145}{keys[1]}", exit_code=1)
    reply = await search(provider="grok")
    assert reply.meta.fallback_chain[0].detail.startswith("exit 1: [redacted] Bearer [redacted]")
    kept = reply.to_json().encode() + b"".join(
        path.read_bytes() for path in home.rglob("*") if path.is_file()
    )
    assert [leak for leak in (b"tvly-", b"own.login", b"[31m") if leak in kept] == []


async def test_a_program_in_the_working_directory_is_never_run(grok, installation, search):
    Program("grok", Path.cwd())
    installation.environ["PATH"] = os.pathsep.join(["", "."])
    with pytest.raises(InvalidRequest, match="`grok` was not found on PATH; install it"):
        await search(provider="grok")
    installation.configure({"name": "grok", "options": {"path": "./grok"}})
    with pytest.raises(InvalidRequest, match="to a full path"):
        await search(provider="grok")


async def test_an_option_names_a_program_that_is_not_on_path(grok, installation, search):
    del installation.environ["PATH"]
    installation.configure({"name": "grok", "options": {"path": str(grok.path)}})
    assert (await search(provider="grok")).results


@pytest.mark.skipif(WINDOWS, reason="the stand-in is a batch file, which always starts")
async def test_a_program_that_cannot_start_says_so(grok, search):
    grok.path.write_bytes(b"\0not a program")
    reply = await search(provider="grok")
    assert trail(reply) == ["grok:server_error"]
    assert "grok could not be started" in reply.meta.note


async def test_a_gateway_that_a_program_starts_does_not_start_the_program_again(grok, installation, search):
    await search(provider="grok")
    installation.environ |= grok.runs[0]["environ"]
    with pytest.raises(InvalidRequest, match="itself started by"):
        await search(provider="grok")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('{"a": 1}{"a": 2} {"b": 3}', {"a": 2}),
        ('a set {1, 2}, then ```json\n{"a": "} {\\"a\\": 0}"}\n```', {"a": '} {"a": 0}'}),
        ('{"b": {"a": 1}}', None),
        ('{"b": [{"a": 1}, {"a', None),
        ('{"a":' * 200_000, None),
        ('{"x ' * 200_000, None),
        (None, None),
    ],
    ids=["last", "amid prose", "nested", "cut short", "too deep", "all false starts", "not text"],
)
def test_json_is_salvaged_only_as_a_whole_top_level_object(text, found):
    assert last_json_object(text, "a") == found
