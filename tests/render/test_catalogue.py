import re
from pathlib import Path
from string import Formatter

import pytest

from app.render.translations import TEMPLATES, catalogue

AREAS = sorted(path.stem for path in (TEMPLATES / "locales").glob("*.yaml"))


def blanks(text):
    return {(name, style) for _, name, style, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("area", AREAS)
def test_every_message_is_in_both_languages_with_the_same_blanks(area):
    for key, entry in catalogue(area).items():
        assert entry.keys() == {"en", "zh"}, key
        assert blanks(entry["en"]) == blanks(entry["zh"]), key


def test_every_message_that_the_code_names_exists():
    root = Path(TEMPLATES).parent
    sources = [*root.glob("app/**/*.py"), *root.glob("workers/*.py"), *TEMPLATES.glob("**/*.j2")]
    named = {
        found
        for source in sources
        for found in re.findall(r'\b(?:message|t)\(\s*"(\w+)\.(\w+)"\s*[,)]', source.read_text())
    }
    assert len(named) > 100
    assert {(area, key) for area, key in named if key not in catalogue(area)} == set()
