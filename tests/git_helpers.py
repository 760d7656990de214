"""A scratch git repository for tests."""

import json
import subprocess

from app.git.repository import Repository


class Checkout:
    def __init__(self, path):
        self.path = path
        self.repository = Repository(path)
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        settings = ("user.name=Test", "user.email=test@example.test", "maintenance.auto=false")
        options = [word for setting in settings for word in ("-c", setting)]
        done = subprocess.run(
            ["git", *options, *arguments], cwd=self.path, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files, message="A change"):
        """Files map a path to its text or bytes, or to None to delete it."""
        for name, content in files.items():
            target = self.path / name
            if content is None:
                target.unlink()
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")


def repository_of(path, *commits):
    """A bare repository and the ids of its commits, each given as for `Checkout.commit`, but far quicker."""
    for folder in ("objects", "refs"):
        (path / folder).mkdir(parents=True)
    (path / "HEAD").write_text("ref: refs/heads/main\n")
    stream = []
    for mark, files in enumerate(commits, start=1):
        stream.append(b"commit refs/heads/main\nmark :%d\ncommitter Test <test@example.test> 0 +0000" % mark)
        stream.append(b"data 0")
        for name, content in files.items():
            quoted = json.dumps(name, ensure_ascii=False).encode()
            if content is None:
                stream.append(b"D " + quoted)
            else:
                data = content.encode() if isinstance(content, str) else content
                stream.append(b"M 100644 inline %b\ndata %d\n%b" % (quoted, len(data), data))
        stream.append(b"\nget-mark :%d" % mark)
    repository = Repository(path)
    ids = repository.run(
        "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", stdin=b"\n".join([*stream, b""])
    )
    return repository, *ids.decode().split()
