"""Tests that a request's field must pass. Each is a function from the value to a bool."""

import re


def anything(value):
    return True


def boolean(value):
    return isinstance(value, bool)


def text(longest=100_000):
    return lambda value: isinstance(value, str) and bool(value.strip()) and len(value) <= longest


def pattern(expression):
    return lambda value: isinstance(value, str) and re.fullmatch(expression, value) is not None


def one_of(*choices):
    return lambda value: value in choices


def integer(low, high=2**53):
    return lambda value: type(value) is int and low <= value <= high


def number(low, high):
    return lambda value: type(value) in (int, float) and low <= value <= high


def digits(low, high):
    """An integer in a query string."""
    return lambda value: value.isdigit() and low <= int(value) <= high


def list_of(rule, most, least=0):
    return lambda value: isinstance(value, list) and least <= len(value) <= most and all(map(rule, value))


def separated(rule, most):
    return lambda value: isinstance(value, str) and list_of(rule, most)(re.split("[,|]", value))


def shape(required=(), **rules):
    return lambda value: first_problem(value, rules, required) is None


def first_problem(fields, rules, required):
    if not isinstance(fields, dict):
        return "the body must be a JSON object"
    for name in required:
        if name not in fields:
            return f"{name} is required"
    for name, value in fields.items():
        if name not in rules:
            return f"{name} is not a known field"
        if not rules[name](value):
            return f"{name} is invalid"
    return None


host = pattern(r"[a-z0-9.-]+")
web_url = pattern(r"https?://\S+")
iso_day = pattern(r"\d{4}-\d\d-\d\d")
language_code = pattern("[a-z]{2}")
google_period = pattern(r"qdr:[hdwmy]|cdr:1,cd_min:\d\d/\d\d/\d{4},cd_max:\d\d/\d\d/\d{4}")
google_country = pattern("(?!ax|bl|bq|cw|mf|ss|sx)[a-z]{2}")
google_language = pattern("zh-cn|zh-tw|(?!zh|jv|nb|aa)[a-z]{2}")
