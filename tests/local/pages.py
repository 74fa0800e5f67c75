"""Building blocks for pages, and the conversion as a function of one."""

from io import BytesIO

from search_failover_local.documents import Download
from search_failover_local.formats import convert

URL = "https://example.com/docs/page"
ARTICLE = '<meta property="og:type" content="article">'


def sentence(subject):
    return f"{subject} is the subject of this sentence, which runs on for long enough to be taken for prose."


def story(paragraphs=6):
    return "".join(f"<p>{sentence(f'Tide {number}')}</p>" for number in range(paragraphs))


def links(word, count=6):
    return "<ul>" + "".join(f'<li><a href="/{n}">{word} number {n}</a></li>' for n in range(count)) + "</ul>"


def article(inside="", *, before="", after="", head=ARTICLE):
    return (
        f"<title>Tides - Example</title>{head}<body>{before}"
        f"<div><h1>Tides</h1>{story()}{inside}{story(2)}</div>{after}"
    )


def read(html, *, url=URL, media_type="text/html", charset=None):
    return convert(Download(html.encode() if isinstance(html, str) else html, media_type, charset, url))


def markdown(html, **options):
    return read(html, **options).markdown


def damaged(rng, content):
    content = bytearray(content)
    for _ in range(rng.randrange(8) if content else 0):
        content[rng.randrange(len(content))] = rng.randrange(256)
    return bytes(content)


def png(size=(8, 8)):
    from PIL import Image

    Image.radial_gradient("L").resize(size).save(file := BytesIO(), "PNG")
    return file.getvalue()


def pdf(*pages, title="Tide tables", locked=False):
    """A PDF with the given lines of text on each page."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Title ({title}) >>",
    ]
    for lines in pages:
        stream = "BT /F 10 Tf 12 TL 40 760 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> "
            f"/Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = (
        f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>" if locked else ""
    )
    entries = f"/Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {lock}"
    trailer = f"trailer\n<< {entries} >>\nstartxref\n{len(body)}\n%%EOF"
    return (body + index + trailer).encode()
