"""In a child process: what the model is to read, and the code that it asks for."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from app.domain.model import BYTES_PER_TOKEN, estimate_tokens
from app.review.cache import Cache
from app.review.context import ReviewContext, Snapshot, load_context
from app.review.job import Job
from app.review.model.bundles import changed_definitions, pack, related_files, risk
from app.review.model.evidence import ASKED_FOR_LINES, Evidence
from app.review.model.leads import Lead, Topic, find_leads, in_turn
from app.review.model.listing import Listing
from app.review.model.names import WORD, defined_names, used_names
from app.review.model.pieces import Cut, cut_file
from app.review.model.search import Place, Search, nearest_first
from app.review.model.shapes import Bundle, Guide, Piece, Plan, Request, Snippet, digest
from app.review.skills.library import load_library, nearest_agents_files
from app.review.skills.skill import Skill
from app.review.triage import is_test, path_matcher, triage

# Context is kept smaller than the change, since models do worse as it grows.
CONTEXT_SHARE = 0.4
CONTEXT_FLOOR = 1800
GUIDANCE_TOKENS = 3000
FOLDER_ENTRIES = 25
MAX_LEADS = 64


def plan(job: Job, request: Request) -> Plan:
    context = load_context(job.repository, job.change, Cache(job.cache_dir))
    ignored = path_matcher(job.ignore_paths)
    written = triage(context, ignored).written
    files = [file for file in written if request.only is None or file.path in request.only]
    files.sort(key=risk, reverse=True)
    guidance = _guidance(job, [file.path for file in files])
    cuts: list[Cut] = []
    tokens, unreached = 0, []
    for file in files:
        if tokens > request.max_tokens:
            unreached.append(file.path)
            continue
        advice = digest([(skill.name, skill.guidance) for skill in guidance[file.path]])
        for cut in cut_file(Listing(file, context.cache), request, advice):
            cuts.append(cut)
            tokens += cut.piece.tokens
    related = related_files(cuts)
    # What has never been read comes before what is read again, in case the budget ends.
    unread = sorted(
        (cut for cut in cuts if cut.piece.key not in request.settled),
        key=lambda cut: cut.piece.key in request.answered,
    )
    groups = pack(unread, related, request.room)
    bundles = list(_bundles(context, Search(context.head, ignored), groups, guidance, request))
    context.cache.save()
    guides = {path: [skill.name for skill in skills] for path, skills in guidance.items()}
    return Plan([cut.piece for cut in cuts], bundles, related, guides, unreached)


def look_up(job: Job, near: str, wishes: Sequence[str], tokens: int) -> list[Snippet]:
    """Each wish is a name, a path or a text. Only the head's own files can be had."""
    head = Snapshot(job.repository, job.change.head)
    search = Search(head, path_matcher(job.ignore_paths))
    names = {wish: wish.removesuffix("()").replace("::", ".").rpartition(".")[2] for wish in wishes}
    defined, _ = search.names(set(names.values()), set(), [near])
    lists = []
    for wish, name in names.items():
        if wish in head.tree:
            lists.append([Lead(Place(wish, 1), "begins", wish)] if search.may_show(wish) else [])
            continue
        leads = [Lead(place, "defines", name) for place in nearest_first(defined[name], near)[:2]]
        places = search.text(name if leads and WORD.fullmatch(name) else wish, near)
        lists.append(leads + [Lead(place, "mentions", wish) for place in places[:4]])
    leads = list(in_turn(lists))
    evidence = Evidence(ReviewContext(job.change, head, head, (), Cache(job.cache_dir)), leads)
    return evidence.snippets(leads, tokens, {}, ASKED_FOR_LINES)


def _guidance(job: Job, paths: Sequence[str]) -> dict[str, list[Skill]]:
    trusted = job.change.target or job.change.base
    skills = [
        skill for skill in load_library(job.repository, trusted, job.skills_dir).skills if skill.guidance
    ]
    agents = nearest_agents_files(Snapshot(job.repository, trusted), paths)
    return {
        path: [skill for skill in skills if skill.applies_to(path)]
        + ([agents[path]] if path in agents else [])
        for path in paths
    }


def _bundles(
    context: ReviewContext,
    search: Search,
    groups: list[list[Cut]],
    guidance: dict[str, list[Skill]],
    request: Request,
) -> Iterator[Bundle]:
    found = iter(find_leads([_topic(cut) for group in groups for cut in group], context, search))
    leads = [_best_first({cut.piece: next(found) for cut in group}) for group in groups]
    evidence = Evidence(context, (lead for its_leads in leads for lead in its_leads))
    for group, its_leads in zip(groups, leads, strict=True):
        size = sum(cut.piece.tokens for cut in group)
        guides = _guides(group, guidance, min(GUIDANCE_TOKENS, request.room // 6))
        room = request.room - size - sum(estimate_tokens(guide.text) for guide in guides)
        shown: dict[str, list[range]] = defaultdict(list)
        for cut in group:
            shown[cut.piece.path] += cut.shown_lines
        folders = list(_folders(context, group))
        tokens = min(max(int(size * CONTEXT_SHARE), CONTEXT_FLOOR), room) - sum(f.tokens for f in folders)
        snippets = evidence.snippets(its_leads, tokens, shown) + folders
        yield Bundle(tuple(cut.piece for cut in group), tuple(snippets), guides)


def _best_first(leads: Mapping[Piece, list[Lead]]) -> list[Lead]:
    """What a test uses matters less."""
    code, tests = (in_turn(leads[p] for p in leads if is_test(p.path) is wanted) for wanted in (False, True))
    return [*islice(code, MAX_LEADS), *islice(tests, MAX_LEADS // 8)]


def _topic(cut: Cut) -> Topic:
    file, new, old = cut.listing.file, cut.changed_text("+"), cut.changed_text("-")
    source = file.new or file.old
    assert source
    if is_test(file.path) or not file.old:
        return Topic(source, new)
    if not file.new:
        return Topic(source, "", changed_definitions(cut))
    before = defined_names(old)
    added = [name for name in defined_names(new) if name not in before]
    changed = [name for name in changed_definitions(cut) if name not in added]
    dropped = [use.name for use in used_names(old) if use.name not in new]
    return Topic(source, "\n".join([new, cut.nearby_text(), old]), changed, added, dropped)


def _folders(context: ReviewContext, group: Sequence[Cut]) -> Iterator[Snippet]:
    """What stands beside a new file, so that a missing companion can be seen."""
    folders = (posixpath.dirname(cut.piece.path) for cut in group if cut.piece.status == "added")
    for folder in [folder for folder in dict.fromkeys(folders) if folder][:2]:
        names = context.head.children(f"{folder}/")
        if 1 < len(names) <= FOLDER_ENTRIES:
            yield Snippet(f"{folder}/", 0, "holds", " " + " ".join(" ".join(names).split()))


def _guides(group: Sequence[Cut], guidance: dict[str, list[Skill]], tokens: int) -> tuple[Guide, ...]:
    """The room is shared out, the shortest first, so that one long text cannot push the others out."""
    paths: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path in dict.fromkeys(cut.piece.path for cut in group):
        for skill in guidance[path]:
            paths[skill.name, skill.guidance].append(path)
    guides, left = [], tokens * BYTES_PER_TOKEN
    for number, (name, text) in enumerate(sorted(paths, key=lambda skill: len(skill[1]))):
        kept = text.encode()[: left // (len(paths) - number)]
        left -= len(kept)
        shown = text if kept == text.encode() else kept.decode(errors="ignore").rpartition("\n")[0] + "\n…"
        guides.append(Guide(name, tuple(paths[name, text]), shown))
    return tuple(guides)
