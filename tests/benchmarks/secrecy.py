"""How URLs are judged: real ones that are kept local, generated tokens that are missed, and the time.

uv run python -m tests.benchmarks.secrecy [--list CORPUS]
"""

import argparse
import gzip
import html
import json
import random
import re
import time
import uuid
from collections import Counter
from contextlib import suppress
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from urllib.parse import urljoin

from search_failover.text.secrets import Secrecy, secrecy
from tests.support.installation import REPOSITORY

SHARED = REPOSITORY.parent / "shared"
LINK = re.compile(r"""<a\s[^>]*?href=["']([^"'>]+)""", re.IGNORECASE)
ALPHABETS = {
    "hex": "0123456789abcdef",
    "base32": ascii_uppercase + "234567",
    "base36": ascii_lowercase + digits,
    "base62": ascii_letters + digits,
    "base64url": ascii_letters + digits + "-_",
}
PLACES = ("https://a.example/s/{}", "https://a.example/view?id={}", "https://a.example/?p=1#{}")


def corpora():
    for folder in (SHARED / "pages", SHARED / "pages-hard"):
        truth = json.loads((folder / "truth.json").read_bytes())
        urls = {name: page["url"] for name, page in truth.items() if page.get("url")}
        links = set()
        for name, url in urls.items():
            page = gzip.decompress((folder / f"{name}.html.gz").read_bytes()).decode(errors="replace")
            for link in LINK.findall(page):
                with suppress(ValueError):
                    links.add(urljoin(url, html.unescape(link)))
        yield folder.name, sorted(urls.values())
        yield f"{folder.name}-links", sorted(link for link in links if link.startswith("http"))


def missed(token, count=6000):
    return sum(secrecy(PLACES[n % 3].format(token())) is Secrecy.OPEN for n in range(count)) / count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", help="print this corpus's URLs that are not open")
    listed = parser.parse_args().list
    print("| URLs | Count | Open | Random | Secret | CPU for one |\n|---|---|---|---|---|---|")
    for name, urls in corpora():
        began = time.process_time()
        for _ in range(5):
            verdicts = list(map(secrecy, urls))
        each_us = (time.process_time() - began) / 5 / len(urls) * 1e6
        counts = Counter(verdicts)
        shares = " | ".join(f"{counts[verdict] / len(urls):.2%}" for verdict in Secrecy)
        print(f"| {name} | {len(urls):,} | {shares} | {each_us:.1f} µs |")
        if name == listed:
            print(*(f"{it.name} {url}" for it, url in zip(verdicts, urls, strict=True) if it), sep="\n")

    draw, lengths = random.Random(0), (16, 20, 22, 32, 43)
    print(f"\n| Missed, by length | {' | '.join(map(str, lengths))} |\n|---|{'---|' * len(lengths)}")
    for name, alphabet in ALPHABETS.items():
        shares = (missed(lambda a=alphabet, k=length: "".join(draw.choices(a, k=k))) for length in lengths)
        print(f"| {name} | {' | '.join(f'{share:.2%}' for share in shares)} |")
    print(f"\nUUIDs missed: {missed(lambda: uuid.UUID(int=draw.getrandbits(128), version=4)):.2%}")


if __name__ == "__main__":
    main()
