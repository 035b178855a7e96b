"""Where a cluster is and who we are to it. Credentials are parted from the URL here and never printed."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from esir.errors import UsageError

# The text is never quoted back: a mistyped URL may hold a password anywhere.
_MALFORMED = "ESIR_URL is not a URL; write it as https://host:9200 or https://user:password@host:9200"


@dataclass(frozen=True)
class Address:
    """A URL that is safe to show, and the `Authorization` header that goes with it."""

    url: str
    authorization: str | None = field(default=None, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def parse(cls, text: str, api_key: str | None = None) -> "Address":
        scheme, _, rest = text.strip().partition("://")
        # Cut at the last @, so that a password may be pasted with its /, ?, # or @ unescaped.
        login, _, place = rest.rpartition("@")
        url = _plain_url(scheme.lower(), place)
        api_key = (api_key or "").strip()
        if login and api_key:
            raise UsageError("ESIR_URL holds a password and ESIR_API_KEY is set too; keep one of them")
        if login:
            user, _, typed = login.partition(":")
            user, password = unquote(user), unquote(typed)
            token = _base64(f"{user}:{password}")
            return cls(url, f"Basic {token}", (token, typed, password, f"[{user}]"))
        if api_key:
            api_key = api_key.removeprefix("ApiKey ")
            if not re.fullmatch(r"[!-~]+", api_key):
                raise UsageError("ESIR_API_KEY is not an API key; give its encoded form, or id:key")
            token = _base64(api_key) if ":" in api_key else api_key
            return cls(url, f"ApiKey {token}", (token, api_key.rpartition(":")[2]))
        return cls(url)

    def redact(self, text: str) -> str:
        """What a server said, less any credential that it echoed."""
        for secret in filter(None, self.secrets):
            text = text.replace(secret, "***")
        return text


def _plain_url(scheme: str, place: str) -> str:
    if scheme not in ("http", "https") or not re.fullmatch(
        r"((?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[\w:.]+\])(:\d+)?(/[^\s?#]*)?", place
    ):
        raise UsageError(_MALFORMED)
    try:
        parts = urlsplit(f"{scheme}://{place}")
        port = parts.port or (443 if scheme == "https" else 80)
    except ValueError:
        raise UsageError(_MALFORMED) from None
    host = parts.hostname or ""
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}{parts.path.rstrip('/')}"


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()
