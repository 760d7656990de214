"""Asking a signing service whether an address has signed."""

from collections.abc import Sequence

import httpx
import structlog

from app.config.settings import ClaServiceSettings

# A change with more authors than this is looked up over several rounds.
MAX_LOOK_UPS = 100
_BAD_ADDRESS = (400, 404, 422)
log = structlog.get_logger()


def look_up(service: ClaServiceSettings, addresses: Sequence[str]) -> dict[str, bool]:
    """An address is left out unless the service gave a clear answer."""
    answers: dict[str, bool] = {}
    if not addresses:
        return answers
    with httpx.Client(timeout=10) as client:
        for address in addresses[:MAX_LOOK_UPS]:
            try:
                reply = client.get(httpx.URL(service.url).copy_add_param("email", address))
                envelope = reply.raise_for_status().json()
                result = envelope.get("data", envelope)
                answers[address] = result["signed"] is True and result.get("version_matched") is not False
            except httpx.HTTPStatusError as error:  # its text has the address, which may hold a key
                log.warning("the CLA look-up failed", status=error.response.status_code)
                if error.response.status_code not in _BAD_ADDRESS:
                    break
            except (httpx.HTTPError, ValueError, KeyError, TypeError, AttributeError) as error:
                log.warning("the CLA look-up failed", error=repr(error))
                break
    return answers
