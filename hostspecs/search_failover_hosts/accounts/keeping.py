"""The user's accounts, which stay within reach while the config is broken."""

import os

from search_failover import ConfigError, Engine, Gateway, Status
from search_failover.hosting import KeyFile, Locations, how_to_install
from search_failover_hosts.accounts.catalogue import not_installed


def key_file(gateway: Gateway) -> KeyFile:
    return KeyFile(gateway.locations.keys, gateway.engines)


def engine_taking_keys(gateway: Gateway, word: str) -> Engine:
    for extra in not_installed(gateway.engines):
        if word.strip().lower() in (extra.name, *extra.aliases):
            advice = how_to_install(extra.name)
            raise ConfigError.at({"engine": f"{extra.name} is not installed. {advice}"})
    return key_file(gateway).engine_taking_keys(word)


async def status_despite_config(gateway: Gateway, *, refresh: bool = False) -> Status:
    """Under a config that never loaded: the accounts, its mistake in `config.error`, and no chains."""
    try:
        return await gateway.status(refresh=refresh)
    except ConfigError as error:
        mistake = str(error)
    # The mistake may be in a variable, so only those that locate files or hold keys are passed on.
    wanted = {*Locations.VARIABLES, *(engine.key_variable for engine in gateway.engines)}
    environ = {name: value for name, value in os.environ.items() if name in wanted}
    async with Gateway({}, environ=environ, refresh_usage=False) as stand_in:
        status = await stand_in.status()
    status.config.source, status.config.error = str(gateway.locations.config), mistake
    status.chains = {}
    return status
