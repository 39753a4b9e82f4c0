"""RFC 3161 tokens: an authority's signature on a plan's digest and the time. The only code that uses the network."""

import base64
import threading
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from evalreport.audit.entries import Token
from evalreport.audit.ledger import utc
from evalreport.errors import AuditError, ConfigError, Problem
from evalreport.plan.canonical import CanonicalPlan, canonical_json

if TYPE_CHECKING:
    from rfc3161_client import TimeStampResponse

TIMEOUT = 20  # seconds for the whole exchange
_MOST_BYTES = 1_000_000
# In DER, by child: the file's response, its token, its content, the signed data, and its certificates.
_WAY_TO_CERTIFICATES = (0, 1, 1, 0, 3)


def request_token(url: str, plan: CanonicalPlan) -> Token:
    authority = _host(url)
    _require_library()
    from rfc3161_client import HashAlgorithm, PKIStatus, TimestampRequestBuilder

    def failed(cause: str) -> AuditError:
        remedy = "Nothing was recorded. Try again, or leave out --timestamp-url."
        return AuditError(Problem(f"no timestamp was obtained: {cause}", authority, remedy))

    request = TimestampRequestBuilder().data(canonical_json(plan.root)).hash_algorithm(HashAlgorithm.SHA256).build()
    reply = _post(url, request.as_bytes())
    if isinstance(reply, str):
        raise failed(reply)
    try:
        response = _decoded(reply)
        if response.status != PKIStatus.GRANTED:
            raise failed(f"the authority refused ({'; '.join(response.status_string) or response.status})")
        token = response.tst_info
    except ValueError:
        raise failed("the reply is not an RFC 3161 response") from None
    if token.nonce != request.nonce or token.message_imprint.message.hex() != plan.digest:
        raise failed("the token answers another request")
    return Token(authority=authority, time=utc(token.gen_time), response=base64.b64encode(reply).decode())


def check_token(token: Token, plan_digest: str, certificates: Path) -> None:
    """Offline: the token is signed under one of the certificates, for this plan and the recorded time."""
    _require_library()
    from cryptography import x509
    from rfc3161_client import VerificationError, VerifierBuilder

    try:
        content = certificates.read_bytes()
        is_pem = b"-----BEGIN" in content
        roots = x509.load_pem_x509_certificates(content) if is_pem else [x509.load_der_x509_certificate(content)]
    except OSError as error:
        raise ConfigError(Problem(f"the certificate cannot be read: {error.strerror}", str(certificates))) from None
    except ValueError:
        raise ConfigError(Problem("this is not a certificate in PEM or DER form", str(certificates))) from None
    try:
        response = _decoded(base64.b64decode(token.response))
        VerifierBuilder(roots=roots).build().verify(response, bytes.fromhex(plan_digest))
        if utc(response.tst_info.gen_time) != token.time:
            raise VerificationError(f"the token is dated {utc(response.tst_info.gen_time)}")
    except (VerificationError, ValueError) as error:
        message = f"the timestamp of {token.time} does not verify: {str(error)[:300]}"
        remedy = "Check that this is the root certificate of the authority that issued it."
        raise AuditError(Problem(message, str(certificates), remedy)) from None


def _decoded(reply: bytes) -> "TimeStampResponse":
    """The library wants the certificates sorted, as in DER. Authorities list them as a chain, and sign no order."""
    from rfc3161_client import decode_timestamp_response

    content = reply
    try:
        for child in _WAY_TO_CERTIFICATES:
            _, content = _elements(content)[child]
        certificates = sorted(header + body for header, body in _elements(content))
    except IndexError:  # a refusal, or no response at all
        return decode_timestamp_response(reply)
    return decode_timestamp_response(reply.replace(content, b"".join(certificates), 1))


def _elements(der: bytes) -> list[tuple[bytes, bytes]]:
    """The header and the content of each element in a row of them."""
    found, start = [], 0
    while start < len(der):
        length, inside = der[start + 1], start + 2
        if length & 0x80:  # the other bits count the bytes that hold the length
            inside += length & 0x7F
            length = int.from_bytes(der[start + 2 : inside])
        found.append((der[start:inside], der[inside : inside + length]))
        start = inside + length
    return found


def _host(url: str) -> str:
    """The rest of the address may hold a key, so only the host is ever shown or recorded."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.username is None:
            return parts.hostname
    except ValueError:
        pass
    raise ConfigError(Problem("this must be an http or https address, with no user name", "--timestamp-url"))


def _require_library() -> None:
    from importlib.util import find_spec

    if find_spec("rfc3161_client") is None:
        remedy = "Install it: pip install 'rfc3161-client>=1.0.9'"
        raise ConfigError(Problem("timestamps need the `timestamp` extra", remedy=remedy))


def _post(url: str, query: bytes) -> bytes | str:
    """The reply, or why there is none. A socket's own timeout would let a slow server hold us for ever."""
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import HTTPRedirectHandler, Request, build_opener

    class StayPut(HTTPRedirectHandler):
        def redirect_request(self, *arguments: object) -> None:
            return None

    outcome: list[bytes | str] = [f"there was no answer within {TIMEOUT} seconds"]

    def exchange() -> None:
        try:
            request = Request(url, query, {"Content-Type": "application/timestamp-query"})
            with build_opener(StayPut).open(request, timeout=2 * TIMEOUT) as reply:
                outcome.append(reply.read(_MOST_BYTES))
        except HTTPError as error:
            error.close()
            outcome.append(f"the server answered with HTTP status {error.code}")
        except (OSError, HTTPException, ValueError) as error:
            outcome.append(str(getattr(error, "reason", error)))

    worker = threading.Thread(target=exchange, daemon=True)
    worker.start()
    worker.join(TIMEOUT)
    return outcome[-1]
