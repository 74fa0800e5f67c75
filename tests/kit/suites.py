"""Runs a conformance suite without pytest around it."""


def checks(suite):
    return [name for name in dir(suite) if name.startswith("test_")]


def failures(suite):
    """Each failed check's name, to its message."""
    failed = {}
    for name in checks(suite):
        try:
            getattr(suite(), name)()
        except AssertionError as failure:
            failed[name] = str(failure)
    return failed
