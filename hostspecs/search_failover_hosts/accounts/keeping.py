"""Helpers for managing the user's accounts. They work while the config is broken."""

import os

from search_failover import ConfigError, Engine, Gateway, GatewayError, InvalidRequest, Status
from search_failover.hosting import KeyCheck, Locations
from search_failover_hosts.accounts.catalogue import not_installed
from search_failover_hosts.accounts.key_file import KeyFile
from search_failover_hosts.install.advice import how_to_install
from search_failover_hosts.notes import EditMistake

Waits = dict[tuple[str, str], float]


class KeyRejected(GatewayError):
    """The provider refused a key that was about to be stored."""


def key_file(gateway: Gateway) -> KeyFile:
    return KeyFile(gateway.locations.keys, gateway.engines)


def engine_taking_keys(gateway: Gateway, word: str) -> Engine:
    for extra in not_installed(gateway.engines):
        if word.strip().lower() in (extra.name, *extra.aliases):
            advice = how_to_install(extra.name)
            raise ConfigError.at(
                {"engine": EditMistake.ENGINE_NOT_INSTALLED(engine=extra.name, advice=advice)}
            )
    return key_file(gateway).engine_taking_keys(word)


async def check_new_key(gateway: Gateway, engine: str, key: str) -> KeyCheck | None:
    """Check a key before it is stored. None if nobody can say where the provider is to be reached."""
    try:
        gateway.config  # noqa: B018 - a broken config may name a proxy, which must not be bypassed
    except ConfigError:
        return None
    try:
        check = await gateway.check_key(engine, key)
    except InvalidRequest:  # The engine of an old account has been uninstalled.
        return None
    if check.verdict == "rejected":
        raise KeyRejected(EditMistake.KEY_REJECTED(engine=engine))
    return check


def usage_waits(status: Status) -> Waits:
    """By engine and label, the accounts that a refresh would now pass by, and for how many seconds."""
    return {
        (provider.name, account.label): account.look_up_in_s
        for provider in status.providers
        for account in provider.accounts
        if account.look_up_in_s
    }


async def status_despite_config(gateway: Gateway, *, refresh: bool = False) -> Status:
    """Under a config that never loaded: the accounts, its mistake in `config.error`, and no chains."""
    try:
        return await gateway.status(refresh=refresh)
    except ConfigError as error:
        mistake = error.note
    # The mistake may be in a variable, so only those that locate files or hold keys are passed on.
    wanted = {*Locations.VARIABLES, *(engine.key_variable for engine in gateway.engines)}
    environ = {name: value for name, value in os.environ.items() if name in wanted}
    async with Gateway({}, environ=environ, refresh_usage=False) as stand_in:
        status = await stand_in.status()
    status.config.source = str(gateway.locations.config)
    status.config.error, status.config.mistake = str(mistake), mistake
    status.chains, status.next_step = {}, None
    return status
