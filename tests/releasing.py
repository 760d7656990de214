"""The words that stories about backports are told in, on any forge."""

import re
import subprocess

from app.demo.gitea_actors import Pull
from tests.community import Story


def branch_off(person, repository, branch, files=None):
    return person.commit(repository, branch, files or {"VERSION": branch}, f"Start {branch}")


def branches(person, repository):
    command = ["git", "ls-remote", "--heads", person.git_url(repository)]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return set(re.findall(r"refs/heads/(\S+)", listing))


def backport_of(original, target):
    """Waits for the table on the original to link to it."""
    row = re.compile(rf"^\| `{re.escape(target)}` \| \[[^\]]*\]\((\S+/(\d+))\)", re.MULTILINE)
    link = original.expect(lambda: row.search(original.comment("backports")), f"a backport to {target}")
    pull = Pull(original.pull.repository, int(link[2]), link[1])
    return Story(original.community, original.author, f"backport-{original.pull.number}-to-{target}", pull)
