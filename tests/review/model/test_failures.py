import json
import threading

import pytest

from app.demo.model_server import ModelServer, Reply, agreeable
from app.domain.model import Superseded
from app.domain.review import FileStatus
from app.review.report import review_comment
from tests.review.model.conftest import POLICY, verdict_of
from tests.review.model.test_context import functions

CONFLICT = "<<<<<<< ours\nred\n=======\nblue\n>>>>>>> theirs\n"
CLEAN = json.dumps({"findings": [], "files": [{"path": "a.txt", "change": "Adds.", "verdict": "Fine."}]})
MANY = {f"part{n}.py": functions(30, f"part{n}") for n in range(12)}


@pytest.mark.parametrize(
    ("reply", "why", "retried"),
    [
        (Reply("upstream 10.0.0.7 is down", 502), "did not answer", True),
        (Reply("bad key", 401), "refused", False),
        (Reply("slow down", 429, {"Retry-After": "300"}), "rate limited", True),
        (Reply("maximum context length is 10 tokens", 400), "too long", False),
        (Reply(CLEAN, finish_reason="length"), "cut off", False),
        (Reply(CLEAN, finish_reason=None), "did not answer", True),
        (Reply(CLEAN * 100, pause_seconds=0.1), "did not answer", True),
        (Reply(""), "could not be understood", False),
        (Reply("Looks good to me!"), "could not be understood", False),
        (Reply('{"findings": [], "files": []}'), "could not be understood", False),
        (Reply(f"<think>{CLEAN}"), "could not be understood", False),
    ],
)
def test_a_failing_model_leaves_the_checks_review_and_no_file_clean(pull, server, reply, why, retried):
    server.script = lambda request: reply
    review = pull.open({}, {"a.txt": "Hello\n", "b.txt": CONFLICT}).review(timeout="500ms")
    assert [finding.path for finding in review.findings] == ["b.txt"]
    for file in review.files:
        assert file.status == FileStatus.PARTIAL
        assert file.note.en.startswith("not read by the model") and why in file.note.en
    assert review.complete and not review.failed and bool(review.model.retry_after) == retried
    comment = review_comment(review, POLICY, "en")
    assert "did not read 2 of 2 files" in comment and "10.0.0.7" not in comment


def test_a_server_that_has_gone(pull):
    with ModelServer() as gone:
        pass
    (file,) = pull.open({}, {"a.txt": "Hello\n"}).review(base_url=gone.url).files
    assert "did not answer" in file.note.en


def test_a_file_that_the_answer_skips_is_asked_about_once_more(pull, server):
    server.script = lambda request: CLEAN
    review = pull.open({}, {"a.txt": "Hello\n", "b.txt": "World\n"}).review()
    assert [list(prompt.changes) for prompt in pull.prompts()] == [["a.txt", "b.txt"], ["b.txt"]]
    assert [file.status for file in review.files] == [FileStatus.CLEAN, FileStatus.PARTIAL]


def test_a_prompt_that_overflows_is_halved_until_it_fits(pull, server):
    too_long = Reply('{"error": {"code": "context_length_exceeded"}}', 400)
    server.script = lambda request: too_long if len(request.user) > 7000 else agreeable(request)
    review = pull.open({}, {"big.py": functions(40), "a.txt": "Hello\n"}).review()
    assert [file.status for file in review.files] == [FileStatus.CLEAN] * 2


def test_a_model_that_keeps_talking_nonsense_is_not_paid_for_every_bundle(pull, server):
    server.script = lambda request: "Nonsense."
    review = pull.open({}, MANY).review(concurrency=1)
    assert (len(server.requests), review.model.files_unread) == (6, 12)


def test_the_budget_goes_to_the_riskiest_files_and_the_rest_are_named(pull):
    review = pull.open({}, MANY | {"A.md": "Words.\n" * 900}).review(tokens_per_pull=40_000)
    assert 0 < review.model.files_read < 12 and review.model.usage.tokens <= 40_000
    assert "budget is spent" in verdict_of(review, "A.md").note.en


def test_the_checks_review_comes_first_when_the_model_is_slow(pull, server):
    posted, early = threading.Event(), []
    server.script = lambda request: posted.wait(30) and agreeable(request)
    review = pull.open({}, {"b.txt": CONFLICT}).review(on_early=lambda r: (early.append(r), posted.set()))
    assert (early[0].running, early[0].files[0].status) == (("model",), FileStatus.PARTIAL)
    assert early[0].findings == review.findings != ()
    assert review.complete and review.files[0].status == FileStatus.FINDINGS


def test_bundles_are_read_side_by_side(pull, server):
    together = threading.Barrier(3, timeout=30)

    def script(request):
        if request in server.requests[:3]:
            together.wait()
        return agreeable(request)

    server.script = script
    assert pull.open({}, MANY).review(concurrency=3).model.files_read == 12


def test_a_superseded_head_stops_spending(pull, server):
    with pytest.raises(Superseded):
        pull.open({}, MANY).review(concurrency=1, reader={"wanted": lambda: len(server.requests) < 2})
    assert len(server.requests) == 2
