"""Building blocks for PDFs, written as the drawing commands of their pages."""

PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
PROSE = "The harbour board met in January and agreed that the old crane must be taken down."


def drawn(*streams, bookmarks=(), annotations=(), glyphs=(), page=""):
    """A PDF with these streams for pages, in Helvetica (`/F`), its bold (`/B`) and Courier (`/C`).

    Each bookmark, (title, page), lies inside the one before. The annotations are on the first page.
    The font `/U` draws A, B, C and so on, and says that they stand for the strings in `glyphs`.
    """
    meanings = "".join(f"<{65 + n:02x}> <{text.encode('utf-16-be').hex()}> " for n, text in enumerate(glyphs))
    mapping = (
        f"1 begincodespacerange <00> <ff> endcodespacerange {len(glyphs)} beginbfchar {meanings}endbfchar"
    )
    faces = {"F": "Helvetica", "B": "Helvetica-Bold", "C": "Courier", "U": "Helvetica /ToUnicode 3 0 R"}
    fonts = " ".join(f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{faces[key]} >>" for key in faces)
    first_page = 5 + len(annotations)
    notes = " ".join(f"{number} 0 R" for number in range(5, first_page))
    kids = " ".join(f"{first_page + 2 * number} 0 R" for number in range(len(streams)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R /AcroForm << /Fields [{notes}] >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(streams)} /MediaBox [0 0 612 792] "
        f"/Resources << /Font << {fonts} >> >> >>",
        _stream(mapping),
        f"<< /First {first_page + 2 * len(streams)} 0 R >>",
        *(f"<< /Type /Annot {annotation} >>" for annotation in annotations),
    ]
    for stream in streams:
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R /Annots [{notes}] {page} >>"
        )
        objects.append(_stream(stream))
        notes = ""
    for title, number in bookmarks:
        destination = f"[{first_page + 2 * (number - 1)} 0 R /Fit]"
        objects.append(f"<< /Title ({title}) /Dest {destination} /First {len(objects) + 2} 0 R >>")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode("latin-1")


def _stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def lines(*texts, at="40 760", style=""):
    return f"q BT /F 10 Tf 12 TL {style} {at} Td " + " ".join(f"({text}) '" for text in texts) + " ET Q "


def shifted(before, script, after, rise=4):
    """One line, in which `script` is small and off the baseline."""
    return (
        f"BT /F 10 Tf 40 700 Td ({before}) Tj /F 7 Tf {rise} Ts ({script}) Tj /F 10 Tf 0 Ts ({after}) Tj ET "
    )


def table(rows, *, ruled=False, top=600):
    """Cells of 100 by 20 points."""
    stream = ""
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            x, y = 40 + 100 * across, top - 20 * down
            stream += f"{x} {y - 20} 100 20 re S " * ruled + lines(cell, at=f"{x + 4} {y - 2}")
    return stream
