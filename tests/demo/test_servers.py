import shutil
import socket
import subprocess
import sys
import time

import psycopg
import pytest
from redis import Redis

from app.demo import servers
from app.demo.gitea_actors import Admin, Comment, InlineComment


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_people_work_on_a_pull_request_that_survives_a_restart(tmp_path):
    with servers.gitea(tmp_path) as gitea:
        admin = Admin(gitea)
        author, owner = admin.create_user("author"), admin.create_user("owner")
        admin.create_organisation("acme")
        admin.create_team("acme", "developers", [owner])
        admin.create_repository("acme/app", {"old.py": "", "kept.py": "x = 1\n"}, private=True)
        admin.add_collaborator("acme/app", author, "read")
        owner.commit("acme/app", "release", {"VERSION": "1\n"})
        fork = author.fork("acme/app")
        author.commit(fork, "fix", {"old.py": None, "kept.py": "x = 2\n"})
        head = author.commit(fork, "fix", {"src/new.py": b"y = 1\n"})
        pull = author.open_pull("acme/app", "author:fix", "Fix x", "Because.")
        author.edit(pull, title="Fix x and y")
        author.retarget(pull, "release")
        kept = owner.comment(pull, "/lgtm")
        owner.edit_comment(pull, kept, "/approve")
        owner.delete_comment(pull, owner.comment(pull, "/hold"))
        owner.add_label(pull, "kind/bug")
        owner.set_status("acme/app", head, "success")
        owner.request_changes(pull, "Not yet")
        owner.approve(pull)
        remark = {"path": "kept.py", "new_position": 1, "body": "Why 2?"}
        owner.api("POST", f"{pull.path}/reviews", event="COMMENT", comments=[remark])

        gitea.stop()
        assert not is_listening(gitea.port)
        gitea.start()

        state = owner.state(pull)
        assert (state.state, state.head, state.target) == ("open", head, "release")
        assert owner.comments(pull) == [Comment(kept, "owner", "/approve")]
        assert owner.inline_comments(pull) == [InlineComment("owner", "kept.py", 1, "Why 2?")]
        assert owner.labels(pull) == {"kind/bug"}
        assert head in subprocess.check_output(["git", "ls-remote", author.git_url(fork)], text=True)


def test_postgres_keeps_its_data_over_a_restart(tmp_path):
    with servers.postgres(tmp_path) as postgres:
        url = postgres.create_database().replace("+psycopg", "")
        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE kept AS SELECT '门神' AS name")
        postgres.stop()
        postgres.start()
        with psycopg.connect(url) as connection:
            assert connection.execute("SELECT name FROM kept").fetchall() == [("门神",)]


def test_an_interrupt_leaves_no_server_and_no_data(tmp_path):
    with pytest.raises(KeyboardInterrupt), servers.redis(tmp_path) as redis:
        assert Redis.from_url(redis.url).ping()
        raise KeyboardInterrupt
    assert not is_listening(redis.port)
    assert not redis.data.exists()


def test_a_server_stops_when_its_owner_is_killed(tmp_path):
    script = """
import os, pathlib, sys
from app.demo import servers
with servers.redis(pathlib.Path(sys.argv[1])) as redis:
    print(redis.port, redis.data, flush=True)
    os.kill(os.getpid(), 9)
"""
    owner = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=False
    )
    port, data = owner.stdout.strip().split(" ", 1)
    deadline = time.monotonic() + 30
    while is_listening(int(port)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_listening(int(port))
    shutil.rmtree(data)
