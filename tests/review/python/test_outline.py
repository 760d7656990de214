import ast
from pathlib import Path

import pytest

from app.review import syntax
from app.review.source import Source
from app.review.syntax.python_outline import hollowed, outline_of

AWKWARD = '''\
class A:
    @wraps(
        "def no():"
    )
    async def first(self, marks={"#":
            1}, text="""
def inside_a_string():
"""):
# a comment at the margin
        return "#" + """
class Hidden:
"""

    def short(self): return 1

    def dedented(self):
        return [
1,
        ]

def continued():
    return 1 + \\
2

def tabbed():
\tdef inner():
\t\tpass
\treturn ")"
'''
OWN_CODE = [path.read_text() for path in sorted(Path(syntax.__file__).parent.glob("*.py"))]


def shape(text):
    def walk(body):
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield from walk(node.body)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                yield node.name, node.lineno, node.end_lineno, ast.dump(node.args)
            else:
                yield ast.dump(node, include_attributes=True)

    return list(walk(ast.parse(text).body))


@pytest.mark.parametrize("text", [AWKWARD, *OWN_CODE], ids=lambda text: text[:20])
def test_hollowing_changes_nothing_but_the_bodies_of_functions(text):
    source = Source("a.py", "", text)
    assert shape(hollowed(source, outline_of(source)).text) == shape(text)


def test_only_a_body_whose_extent_is_clear_is_left_out():
    outline = outline_of(Source("a.py", "", AWKWARD))
    assert {each.name: len(each.body) for each in outline} == {
        "A": 0,
        "A.first": 4,
        "A.short": 0,
        "A.dedented": 0,
        "continued": 0,
        "tabbed": 0,
    }
