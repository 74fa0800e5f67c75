"""`search-failover fetch`."""

import shlex
from pathlib import Path
from typing import Any

import click

from search_failover import FetchReply, Gateway, Image
from search_failover.hosting import FETCH
from search_failover_hosts.cli.calling import call
from search_failover_hosts.cli.options import options_of


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@options_of(FETCH, query=["-q"], max_length=["-n"], provider=["-p"])
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the picture to this file. It implies --format image.",
)
def fetch(urls: tuple[str, ...], as_json: bool, output: Path | None, **options: Any) -> None:
    """Read a page, a PDF or another document as Markdown. Up to five URLs share one --max-length."""
    url, options["more_urls"] = urls[0], (*urls[1:], *options["more_urls"])
    if output:
        options["format"] = options["format"] or "image"
        if options["more_urls"] or options["format"] != "image":
            raise click.UsageError("--output takes the picture of one URL, so give one, with --format image.")
    # Asked for in another way, the next part might come from another copy of the page.
    same_way = "".join(f" {flag}" for flag in _flags_to_repeat(options))

    async def work(gateway: Gateway) -> FetchReply:
        reply = await gateway.fetch(url, **options)
        if output and reply.image:
            _save(reply.image, output)
            reply.image = None
        return reply

    call(
        "Fetching",
        work,
        lambda reply: _show(reply, same_way, several=bool(options["more_urls"])),
        as_json=as_json,
    )


def _save(image: Image, path: Path) -> None:
    try:
        path.write_bytes(image.data)
    except OSError as error:
        raise click.FileError(str(path), error.strerror) from None
    click.secho(f"Wrote {path} ({image.media_type}, {len(image.data):,} bytes)", dim=True, err=True)


def _flags_to_repeat(options: dict[str, Any]) -> list[str]:
    flags = ["--format", options["format"]] if options["format"] in ("text", "links") else []
    if options["format"] == "links" and options["query"]:  # it decides their order
        flags += ["--query", shlex.quote(options["query"])]
    if options["provider"]:
        return [*flags, "--provider", options["provider"]]
    return [*flags, "--no-cache"] if options["use_cache"] is False else flags


def _show(reply: FetchReply, same_way: str, *, several: bool) -> None:
    if several:
        click.secho(f"==> {reply.url} <==", bold=True)
    facts = (reply.title or reply.url, reply.published, reply.pages and f"{reply.pages} pages")
    click.secho(f"{', '.join(str(fact) for fact in facts if fact)}\n", bold=True, err=True)
    if reply.columns:
        click.secho(f"Columns: {' | '.join(reply.columns)}\n", dim=True, err=True)
    click.echo(reply.content)
    if reply.image:
        click.secho("\nTo save the picture, add --output FILE.", dim=True, err=True)
    if reply.next_start_index is not None:
        more = f"read on with{same_way} --start-index {reply.next_start_index}"
        click.secho(f"\n{reply.total_chars} characters in all; {more}", dim=True, err=True)
    if reply.next_page:
        click.secho(f"\nIt continues at {reply.next_page}", dim=True, err=True)
    for offset, heading in reply.outline or ():
        click.secho(f"{offset:>9}  {heading}", dim=True, err=True)
