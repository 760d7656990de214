"""What the scripted model says in benchmarks: enough to put every stage of the review to work."""

import re
import zlib
from typing import Any

from app.demo.model_server import Request, agreeable

# The notes are a full sentence, since the summary's prompt is made of them.
NOTE = "Changes how arguments are validated and passed on, so that each caller honours the new option ({})."
CLAIM = (
    "When the input is empty the new branch is skipped, so the caller gets a stale value and fails later on."
)
# One file in so many gets a claim, which must then be verified.
CLAIM_EVERY = 5


def talkative(request: Request) -> dict[str, Any]:
    answer = agreeable(request)
    for file in answer.get("files", ()):
        text = request.changes[file["path"]]
        file["change"] = NOTE.format(zlib.crc32(text.encode()) % 1000)
        added = re.findall(r"^\+(.{20,})$", text, re.MULTILINE)
        if added and zlib.crc32(file["path"].encode()) % CLAIM_EVERY == 0:
            answer["findings"].append({"path": file["path"], "quote": added[0], "problem": CLAIM})
    return answer
