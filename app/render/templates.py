"""The one Jinja loader. A file in the operator's folder overrides ours of the same name."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateSyntaxError

from app.domain.errors import Fault
from app.domain.text import Language, Phrase
from app.render import markdown
from app.render.translations import TEMPLATES, translate


def new_environment(overrides: Path | None = None, *, autoescape: bool = True) -> Environment:
    return Environment(
        loader=FileSystemLoader([overrides, TEMPLATES] if overrides else TEMPLATES, "utf-8-sig"),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def override_faults(folder: Path) -> Iterator[Fault]:
    environment = new_environment()
    for path in (folder / name for name in environment.list_templates(("j2", "html"))):
        try:
            if path.is_file():
                environment.parse(path.read_text("utf-8-sig"))
        except UnicodeDecodeError:
            yield Fault(str(path), 1, "not UTF-8 text; save it as UTF-8")
        except TemplateSyntaxError as error:
            yield Fault(str(path), error.lineno, str(error.message))


@cache
def _comments(language: Language, overrides: Path | None) -> Environment:
    """Whatever a comment's template prints is made plain text, unless a filter has marked it up."""

    def prose(value: Phrase | str) -> str:
        return markdown.prose(value.in_language(language) if isinstance(value, Phrase) else value)

    environment = new_environment(overrides)
    environment.finalize = markdown.text
    environment.globals.update(t=partial(translate, language), language=language)
    environment.filters.update(
        block=markdown.block,
        cell=markdown.cell,
        code=markdown.code,
        join=markdown.join,
        link=markdown.link,
        mention=markdown.mention,
        prose=prose,
    )
    return environment


def render_comment(name: str, language: Language, overrides: Path | None = None, /, **values: object) -> str:
    return _comments(language, overrides).get_template(f"comments/{name}.md.j2").render(values).strip()
