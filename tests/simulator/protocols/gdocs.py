"""Google's export addresses, and the host for downloads that they redirect to, on one port."""

import io
import re
import zipfile

from ..messages import Reply
from ..provider import Provider

SAMPLE = "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms"
SIGN_IN = Reply(302, "", {"Location": "https://accounts.google.com/ServiceLogin?continue=x"})
_EXPORT = re.compile(r"/(?:document|spreadsheets|presentation)/d/([\w-]+)/export(?:/(\w+))?")
_SCHEMAS = "http://schemas.openxmlformats.org"


def word_file(text):
    parts = {
        "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships"><Relationship Id="r" '
        f'Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
        "</Relationships>",
        "word/document.xml": f'<document xmlns="{_SCHEMAS}/wordprocessingml/2006/main">'
        f"<body><p><r><t>{text}</t></r></p></body></document>",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(zipfile.ZipInfo(name), xml)
    return packed.getvalue()


class GoogleDocs(Provider):
    """Tests may set `files`: an id to the bytes of its Office export, or to a `Reply`."""

    errors = {
        "rate_limited": Reply(429, "<title>Too Many Requests</title>"),
        "server_error": Reply(500, "<title>Error</title>"),
        "request_error": Reply(400, "<title>Bad Request</title>"),
    }

    def __init__(self, name, base_url):
        super().__init__(name, base_url)
        self.files = {SAMPLE: word_file("The tide is in.")}

    def route(self, request):
        return "fetch" if request.method == "GET" else None

    def authenticate(self, request):
        return None

    def fetch(self, request):
        if request.path.startswith("/download/"):
            name = "attachment; filename=\"Mares.docx\"; filename*=UTF-8''Mar%C3%A9es.docx"
            headers = {"Content-Type": "application/octet-stream", "Content-Disposition": name}
            return Reply(200, self.files.get(request.path.rpartition("/")[2], b""), headers)
        export = _EXPORT.fullmatch(request.path)
        form = export and (export[2] or request.params.get("format"))
        self.require(form in ("docx", "xlsx", "pptx", "txt"), "format")
        found = None if request.fault == "page_not_found" else self.files.get(export[1])
        if not isinstance(found, bytes):
            return found or Reply(404, "<title>Page Not Found</title>")
        if form == "txt":
            return Reply(200, "\ufeffThe plain text.\r\n", {"Content-Type": "text/plain; charset=utf-8"})
        return Reply(307, "", {"Location": f"https://doc-0s-docs.googleusercontent.com/download/{export[1]}"})
