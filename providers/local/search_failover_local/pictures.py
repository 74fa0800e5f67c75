"""Describes a picture, or scales it for a model to see. Only the child process decodes one."""

from io import BytesIO

from PIL import Image, ImageOps

from search_failover_local.documents import Converted, Download, Picture, Refused

LONGEST_SIDE = 1568
MOST_BYTES = 740_000
"""So that a picture is under 1 MB in base64 too."""
MOST_PIXELS = 80_000_000
_KINDS = {"PNG": "PNG", "JPEG": "JPEG", "MPO": "JPEG", "WEBP": "WebP", "GIF": "GIF"}
_ORIENTATION = 0x0112
_ON_ITS_SIDE = (5, 6, 7, 8)

Image.MAX_IMAGE_PIXELS = None  # `MOST_PIXELS` takes its place, since any picture can be described


def read_picture(download: Download) -> Converted:
    try:
        with Image.open(BytesIO(download.content), formats=("PNG", "JPEG", "WEBP", "GIF")) as image:
            text = _description(image, len(download.content))
            if image.width * image.height > MOST_PIXELS:
                refusal = f"{text} It is over the limit of {MOST_PIXELS // 1_000_000} megapixels to show."
                if download.as_image:
                    raise Refused(refusal)
                return Converted(refusal)
            if not download.as_image:
                return Converted(f'{text} To see it, fetch it with format: "image".')
            is_drawing = image.format == "PNG" and len(download.content) < MOST_BYTES / 2
            if image.format != "MPO" and getattr(image, "is_animated", False):
                text += " It is animated, and its first frame is shown."
            return Converted(text, picture=encoded(_scaled(image), is_drawing=is_drawing))
    except (Refused, MemoryError):
        raise
    except Exception:  # Pillow raises errors of many kinds for a damaged file
        raise Refused("the picture is damaged") from None


def _description(image: Image.Image, size: int) -> str:
    # Asking a PNG for its orientation would decode it, unless that comes before its pixels.
    is_turned = "exif" in image.info and image.getexif().get(_ORIENTATION) in _ON_ITS_SIDE
    width, height = reversed(image.size) if is_turned else image.size
    return (
        f"A {_KINDS[image.format or '']} picture of {width} × {height} pixels, {max(size // 1000, 1):,} kB."
    )


def _scaled(image: Image.Image) -> Image.Image:
    """The picture upright, opaque and within `LONGEST_SIDE`."""
    shrink = max(image.size) / LONGEST_SIDE
    if shrink > 1:
        # A JPEG can be decoded at a fraction of its size, in a fraction of the time.
        image.draft(None, (int(image.width / shrink) or 1, int(image.height / shrink) or 1))
    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 256).convert("L")
    elif image.mode == "1":
        image = image.convert("L")
    if image.has_transparency_data or image.mode not in ("L", "RGB"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.HAMMING, reducing_gap=1.5)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode != "RGBA":
        return image
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    # A drawing that was made for a dark page would vanish on white.
    if any(on_white.convert("L").histogram()[:170]):
        return on_white.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, "#222"), image).convert("RGB")


def encoded(image: Image.Image, *, is_drawing: bool = False) -> Picture:
    """As PNG if it is a drawing or has few colours, or else as the best JPEG that fits in `MOST_BYTES`."""
    image = image.copy()
    image.info.clear()  # a photo's metadata may say where it was taken
    is_drawing = is_drawing or bool(image.getcolors(256))
    if is_drawing and len(data := _saved(image, "PNG", compress_level=2)) <= MOST_BYTES:
        return Picture(data, "image/png")
    for quality, subsampling in ((88, "4:4:4"), (75, "4:2:0"), (45, "4:2:0"), (20, "4:2:0"), (5, "4:2:0")):
        if len(data := _saved(image, "JPEG", quality=quality, subsampling=subsampling)) <= MOST_BYTES:
            break
    return Picture(data, "image/jpeg")


def _saved(image: Image.Image, kind: str, **settings: object) -> bytes:
    image.save(file := BytesIO(), kind, **settings)
    return file.getvalue()
