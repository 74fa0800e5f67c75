"""This project's own providers, so that one that is wanted but not installed can be recognised."""

from collections.abc import Iterable
from dataclasses import dataclass

from search_failover import Engine


@dataclass(frozen=True, slots=True)
class Extra:
    name: str
    variable: str | None = None
    """Holds its key or its address."""
    aliases: tuple[str, ...] = ()


EXTRAS = (
    Extra("antigravity", aliases=("antigravity-cli", "agy")),
    Extra("bocha", "BOCHA_API_KEY"),
    Extra("brave", "BRAVE_API_KEY"),
    Extra("browser"),
    Extra("duckduckgo", aliases=("ddg",)),
    Extra("exa", "EXA_API_KEY"),
    Extra("firecrawl", "FIRECRAWL_API_KEY"),
    Extra("gdocs"),
    Extra("github"),
    Extra("grok", aliases=("grok-cli",)),
    Extra("jina", "JINA_API_KEY"),
    Extra("keenable", "KEENABLE_API_KEY"),
    Extra("linkup", "LINKUP_API_KEY"),
    Extra("local", aliases=("http", "direct")),
    Extra("official", "DEEPSEEK_API_KEY", ("deepseek",)),
    Extra("parallel", "PARALLEL_API_KEY"),
    Extra("perplexity", "PERPLEXITY_API_KEY"),
    Extra("qianfan", "QIANFAN_API_KEY"),
    Extra("searxng", "SEARXNG_URL"),
    Extra("serpapi", "SERPAPI_API_KEY"),
    Extra("serper", "SERPER_API_KEY"),
    Extra("site"),
    Extra("stackexchange"),
    Extra("tavily", "TAVILY_API_KEY"),
    Extra("tinyfish", "TINYFISH_API_KEY"),
    Extra("wayback"),
    Extra("xai", "XAI_API_KEY"),
    Extra("xpost"),
    Extra("youcom", "YDC_API_KEY", ("you",)),
    Extra("zhipu", "ZHIPU_API_KEY"),
)


def not_installed(engines: Iterable[Engine]) -> list[Extra]:
    installed = {engine.name for engine in engines}
    return [extra for extra in EXTRAS if extra.name not in installed]
