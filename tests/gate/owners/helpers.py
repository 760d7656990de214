from app.gate.owners.resolve import load_community, load_ownership

ROOT = "repo-acme/app"


def as_bytes(files):
    return {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}


def load(files, *, community=None, repository="acme/app", branch="main", dialect="github"):
    return load_ownership(
        as_bytes(files),
        repository=repository,
        branch=branch,
        community=None if community is None else load_community(as_bytes(community)),
        dialect=dialect,
    )


def spell(people):
    return " ".join(sorted(people.logins | people.teams)) + ("PUSHERS" if people.anyone_who_can_push else "")


def committers(ownership, *paths):
    assert not ownership.faults
    return {module.name: spell(module.committers) for module in ownership.modules(paths)}


def only_module(ownership, path):
    (module,) = ownership.modules([path])
    return module


def assert_blocks(ownership, beginning):
    assert str(ownership.faults[0]).startswith(beginning)
    module = only_module(ownership, "any/file")
    assert (spell(module.committers), spell(module.reviewers)) == ("", "")
