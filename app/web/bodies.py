"""Reading a request's body, within a limit."""

from fastapi import HTTPException, Request


async def read_body(request: Request, limit: int) -> bytes:
    """Refuses at the header where there is one, and otherwise as soon as the limit is passed."""
    declared = request.headers.get("content-length", "0")
    body = bytearray()
    if int(declared) <= limit:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                break
        else:
            return bytes(body)
    raise HTTPException(413, f"the body is larger than {limit:,} bytes")
