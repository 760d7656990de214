import os
import re
from pathlib import Path

import pytest
import yaml

from app.config.forge_settings import ForgeSettings
from app.config.policy import Pipeline, Policy
from app.config.settings import Settings
from app.gate.commands import COMMANDS
from app.render.templates import render_comment

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples(page):
    return [
        yaml.safe_load(text)
        for text in re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    ]


@pytest.mark.parametrize(("page", "language"), [("commands.md", "en"), ("commands.zh.md", "zh")])
def test_the_command_guide_is_the_table_of_commands(page, language):
    path, table = ROOT / "docs" / page, render_comment("commands", language, commands=COMMANDS)
    before, _, after = re.split(
        r"(?<=<!-- table -->\n)(.*)(?=<!-- end of table -->)", path.read_text(), flags=re.DOTALL
    )
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(f"{before}\n{table}\n\n{after}")
    assert path.read_text() == f"{before}\n{table}\n\n{after}"


def test_the_documented_defaults_are_the_defaults():
    documented = examples("docs/policy.md")[0]
    assert documented.keys() == Policy.model_fields.keys()
    assert Policy.model_validate(documented).model_dump() == Policy().model_dump()


@pytest.mark.parametrize(
    ("model", "page"), [(Settings, "settings.md"), (ForgeSettings, "settings.md"), (Pipeline, "pipelines.md")]
)
def test_every_key_is_documented(model, page):
    assert [key for key in model.model_fields if f"`{key}`" not in (ROOT / "docs" / page).read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
