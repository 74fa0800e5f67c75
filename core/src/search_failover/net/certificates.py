"""Whose certificates are trusted: those that the variables name, or else the operating system's."""

import os
import ssl
import sys
from functools import lru_cache

from search_failover.models.errors import NetworkError
from search_failover.text.variables import variable


def named_certificates() -> tuple[str | None, str | None]:
    """The file and the folder that replace the system's store."""
    return variable(os.environ, "SSL_CERT_FILE") or None, variable(os.environ, "SSL_CERT_DIR") or None


def tls_context() -> ssl.SSLContext:
    try:
        return _loaded(*named_certificates())
    except OSError:
        raise NetworkError("no certificates can be read from SSL_CERT_FILE") from None


@lru_cache(maxsize=1)
def _loaded(file: str | None, folder: str | None) -> ssl.SSLContext:
    if file or folder:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(file, folder)
    else:
        context = _system_context()
    context.set_alpn_protocols(["http/1.1"])
    return context


def _system_context() -> ssl.SSLContext:
    if sys.platform in ("darwin", "win32"):
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Elsewhere truststore uses OpenSSL's store too, but reads all of it again for every connection.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    if not context.cert_store_stats()["x509_ca"]:
        import certifi  # A slim container has no store.

        context.load_verify_locations(certifi.where())
    return context
