"""Which service a client talks to."""

import os

import httpx

from whatif.errors import WhatifError

_TIMEOUT = httpx.Timeout(600, connect=10)
_NO_PROXY = dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"])


def remote(url: str | None, key: str | None) -> httpx.Client | None:
    """None for the local home, which is meant when neither `url` nor WHATIF_URL is set."""
    if url == "":
        raise WhatifError("`url` is empty. Leave it out to use the local home.")
    url = url or os.environ.get("WHATIF_URL")
    if not url:
        if key:
            raise WhatifError("A key is for a server. Give `url` too.")
        return None
    key = (key or os.environ.get("WHATIF_API_KEY", "")).strip()
    try:
        address = httpx.URL(url.strip())
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or address.userinfo:
        raise WhatifError("`url` must look like http://127.0.0.1:8000.")
    if not (key.isascii() and key.isprintable()):
        raise WhatifError("The API key has characters that no key has. Copy it again.")
    return httpx.Client(
        # An address copied from the dashboard carries the scenario that was open.
        base_url=address.copy_with(query=None, fragment=None),
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=_TIMEOUT,
        mounts=_NO_PROXY,
    )
