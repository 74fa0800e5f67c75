"""Our functions, registered as they are, and called by a fake model that follows a script."""

import json

from given import LONG

from search_failover.hosting import FETCH, SEARCH
from search_failover.tools import web_fetch, web_fetch_async, web_search, web_search_async

PAIRS = ((web_search, web_fetch), (web_search_async, web_fetch_async))


def script(search, fetch):
    """Each call's tool, its arguments, and what the model must be shown in return."""
    filters = {"freshness": "past year", "exclude_domains": ["a.example"], "topic": None}
    return [
        (search.__name__, {"query": "tides", "max_results": 2, **filters}, f'"url":"{LONG}"'),
        (fetch.__name__, {"url": LONG, "query": "moon"}, "The moon pulls"),
        (search.__name__, {"query": "doomed"}, "The search failed"),
        (
            search.__name__,
            {"query": "tides", "after": "soon"},
            "Error, and no engine was asked. after cannot",
        ),
    ]


def judge(calls, shown, definitions):
    for (_, _, expected), text in zip(calls, shown, strict=True):
        assert expected in text, text
    for tool, (description, schema) in zip((SEARCH, FETCH), definitions, strict=True):
        assert description == tool.description
        described = {name: it["description"] for name, it in schema["properties"].items()}
        assert described == {name: it["description"] for name, it in tool.schema()["properties"].items()}
    assert '"week"' in json.dumps(definitions[0][1]["properties"]["freshness"])


async def check_pydantic_ai():
    for pair in PAIRS:
        await run_pydantic_ai(pair, script(*pair))


async def run_pydantic_ai(tools, calls):
    from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    shown, definitions = [], []

    def model(messages, info):
        definitions[:] = [(it.description, it.parameters_json_schema) for it in info.function_tools]
        shown.extend(part.content for part in messages[-1].parts if part.part_kind == "tool-return")
        done = len(shown) == len(calls)
        return ModelResponse([TextPart("DONE") if done else ToolCallPart(*calls[len(shown)][:2])])

    await Agent(FunctionModel(model), tools=list(tools)).run("hi")
    judge(calls, shown, definitions)


async def check_langchain():
    for pair in PAIRS:
        await run_langchain(pair, script(*pair))


async def run_langchain(tools, calls):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.utils.function_calling import convert_to_openai_function

    definitions = []

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            definitions[:] = [
                (it["description"], it["parameters"]) for it in map(convert_to_openai_function, tools)
            ]
            return self

    turns = [
        AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": str(number)}])
        for number, (name, arguments, _) in enumerate(calls)
    ]
    agent = create_agent(Model(messages=iter([*turns, "DONE"])), tools=list(tools))
    messages = (await agent.ainvoke({"messages": "hi"}))["messages"]
    judge(calls, [message.content for message in messages if message.type == "tool"], definitions)


async def check_openai_agents():
    for pair in PAIRS:
        await run_openai_agents(pair, script(*pair))


async def run_openai_agents(tools, calls):
    from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool
    from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

    text = ResponseOutputText(type="output_text", text="DONE", annotations=[])
    turns = [
        ResponseFunctionToolCall(
            type="function_call", call_id=str(number), name=name, arguments=json.dumps(arguments)
        )
        for number, (name, arguments, _) in enumerate(calls)
    ]
    turns.append(
        ResponseOutputMessage(type="message", id="m", role="assistant", status="completed", content=[text])
    )

    class Scripted(Model):
        async def get_response(self, *arguments, **options):
            return ModelResponse([turns.pop(0)], Usage(), None)

        stream_response = None

    agent = Agent("agent", model=Scripted(), tools=list(map(function_tool, tools)))
    items = (await Runner.run(agent, "hi")).new_items
    shown = [item.output for item in items if item.type == "tool_call_output_item"]
    judge(calls, shown, [(it.description, it.params_json_schema) for it in agent.tools])
    # In a strict schema every argument is required, so the model must be able to give null.
    assert {"type": "null"} in agent.tools[0].params_json_schema["properties"]["topic"]["anyOf"]
