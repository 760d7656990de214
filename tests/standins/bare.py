"""The real git repositories behind a stand-in."""

import os
import subprocess
import tempfile
import time

ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Forge" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "forge@example.test" for role in ("AUTHOR", "COMMITTER")},
}
CONFIG = """\
[core]
bare = true
[http]
receivepack = true
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
[receive]
autogc = false
[maintenance]
auto = false
"""


def git(path, *arguments, stdin=b""):
    done = subprocess.run(
        ["git", *arguments], cwd=path, input=stdin, env=ENVIRONMENT, capture_output=True, check=True
    )
    return done.stdout.decode().strip()


class Conflict(Exception):
    pass


class Bare:
    def __init__(self, path):
        self.path = path
        for folder in ("objects", "refs"):
            (path / folder).mkdir(parents=True)
        (path / "HEAD").write_text("ref: refs/heads/main\n")
        (path / "config").write_text(CONFIG)

    def git(self, *arguments, stdin=b""):
        return git(self.path, *arguments, stdin=stdin)

    def branches(self):
        listing = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(line.split() for line in listing.splitlines())

    def commit(self, branch, parent, files, message, author):
        def data(content):
            content = content.encode() if isinstance(content, str) else content
            return b"data %d\n%s\n" % (len(content), content)

        identity = f"{author} <{author}@example.test> {int(time.time())} +0000"
        script = [f"commit refs/heads/{branch}\ncommitter {identity}\n".encode(), data(message)]
        script += [f"from {parent}\n".encode()] if parent else []
        for name, content in files.items():
            change = f"D {name}\n" if content is None else f"M 100644 inline {name}\n"
            script += [change.encode(), b"" if content is None else data(content)]
        self.git("fast-import", "--quiet", "--force", stdin=b"".join(script))

    def is_ancestor(self, older, newer):
        return self.git("rev-list", "--count", f"{newer}..{older}") == "0"

    def lines_in_diff(self, base, head, name):
        patch = self.git("diff", f"{base}...{head}", "--", name)
        spans = (line.split()[2][1:].split(",") for line in patch.splitlines() if line.startswith("@@"))
        return {int(start) + step for start, *rest in spans for step in range(int(rest[0]) if rest else 1)}

    def merge(self, branch, head, method, message):
        try:
            commit = (
                self._rebased(branch, head)
                if method == "rebase"
                else self._joined(branch, head, method, message)
            )
        except subprocess.CalledProcessError:
            raise Conflict from None
        self.git("update-ref", f"refs/heads/{branch}", commit)
        return commit

    def _joined(self, branch, head, method, message):
        tree = self.git("merge-tree", "--write-tree", branch, head)
        parents = ["-p", branch] if method == "squash" else ["-p", branch, "-p", head]
        return self.git("commit-tree", tree, *parents, "-m", message)

    def _rebased(self, branch, head):
        with tempfile.TemporaryDirectory() as folder:
            self.git("worktree", "add", "--detach", folder, head)
            git(folder, "rebase", "--force-rebase", branch)
            return git(folder, "rev-parse", "HEAD")
