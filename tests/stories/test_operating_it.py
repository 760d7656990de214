import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
from sqlalchemy import select, update

from app.config.settings import load_settings
from app.domain.pull import RepositoryRef
from app.service.runtime import Runtime
from app.store.tables import deliveries, pulls
from tests.community import NO_CI, eventually
from workers import prune


def get(service, path, token=""):
    return httpx.get(
        service.url + path, headers={"Authorization": f"Bearer {token}".strip()}, trust_env=False
    )


def admin_token(service):
    return re.search(r"\b\w*[0-9a-f]{48}\b", service.command("token", "create", "scraper", "--admin").stdout)[
        0
    ]


def test_moving_from_sqlite_to_postgresql_keeps_the_votes_and_starts_paused(
    unserved, people, postgres, tmp_path
):
    backup = str(tmp_path / "backup.db")
    with unserved.served():
        service = unserved.service
        pr = unserved.open(unserved.repository(policy=NO_CI | {"votes": {"lgtm": 2}}))
        pr.say(people.bob, "/approve")
        pr.expect_status("(1/2)")
        pr.expect_comment("review")
        comments = len(pr.comments)
        assert service.command("backup", backup).returncode == 0
        assert "new file" in service.command("backup", backup).stderr
        assert "already holds" in service.command("restore", backup).stderr
        service.stop()

        service.settings |= {
            "database_url": postgres.create_database(),
            "data_dir": str(tmp_path / "elsewhere"),
        }
        service.write_settings()
        assert "not a backup" in service.command("restore", str(service.config)).stderr
        assert "Merging is paused" in service.command("restore", backup).stdout
        service.start()
        pr.say(people.cai, "/lgtm")
        pr.expect_status("(2/2)", "restored from a backup")
        assert (pr.merged, len(pr.comments)) == (False, comments)
        service.command("resume", "--all")
        pr.expect_merged()


def test_metrics_need_a_token_and_have_all_that_the_alerts_use(unserved):
    with unserved.new_service(forge={"token": "revoked"}) as service:
        assert get(service, "/readyz").status_code == 200
        assert get(service, "/metrics").status_code == 401
        token = admin_token(service)
        rejected = 'menshen_token_rejected{forge="main"} 1.0'
        eventually(lambda: rejected in get(service, "/metrics", token).text, "the token to show as rejected")
        scraped = get(service, "/metrics", token).text
    alerts = (Path(__file__).parents[2] / "examples/alerts.yml").read_text()
    assert set(re.findall(r"menshen_\w+", alerts)) <= set(re.findall(r"^menshen_\w+", scraped, re.MULTILINE))


def test_a_new_webhook_secret_is_installed_and_old_things_are_pruned(unserved, people):
    repository = unserved.repository(policy=NO_CI)

    def hooks():
        return [hook["id"] for hook in people.admin.api("GET", f"/repos/{repository}/hooks")]

    with unserved.served(webhooks=False):
        service, first = unserved.service, eventually(hooks, "the webhook")
        service.stop()
        forge = service.settings["forges"]["main"]
        forge |= {"previous_webhook_secret": forge["webhook_secret"], "webhook_secret": "the-next-secret"}
        service.start()
        eventually(lambda: len(hooks()) == 1 and hooks() != first, "the new webhook")
        merged, waiting = unserved.open(repository), unserved.open(repository)
        merged.say(people.bob, "/approve")
        merged.expect_comment("thanks")
        waiting.expect_status()

    runtime, long_ago = Runtime(load_settings(service.config)), datetime.now(UTC) - timedelta(days=40)
    with runtime.database.write() as connection:
        connection.execute(update(pulls).values(updated_at=long_ago))
        connection.execute(update(deliveries).where(deliveries.c.id > 1).values(received_at=long_ago))
    prune.run(runtime, "all")
    with runtime.database.read() as connection:
        assert list(connection.scalars(select(deliveries.c.id))) == [1]
    pins = (
        runtime.mirror_of(RepositoryRef("main", repository))
        .repository.run("for-each-ref", "refs/pins")
        .decode()
    )
    assert re.findall(r"refs/pins/(\d+)/", pins) == [str(waiting.pull.number)]
