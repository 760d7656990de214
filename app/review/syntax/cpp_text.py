"""Making C and C++ parse without a preprocessor. Every edit keeps the length, so positions stay true."""

import re
from collections.abc import Iterator
from functools import lru_cache

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*
    | /\*.*?(?:\*/|\Z)
    | R"(?P<tag>[^\s()\\"]{0,16})\(.*?\)(?P=tag)"
    | "(?:\\.|[^"\\\n])*+"
    | '(?<![0-9a-fA-F]')(?:\\.|[^'\\\n]){1,10}'
    | '(?<=u8')(?:\\.|[^'\\\n]){1,10}'""",
    re.VERBOSE | re.DOTALL,
)
DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.MULTILINE)
_ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_QUALIFIER = re.compile(
    rf"""\b(?:
      __(?:attribute__|declspec|launch_bounds__)\s*{_ARGUMENTS}
    # __global__ void f(), (__shared__ float*)
    | __(?!int\d|asm|extension)[a-z]\w*+(?=\s+[A-Za-z_]\w*+(?:\s*[\w*&<(]|::|(?<=__)))
    | __[a-z]\w*__(?=\s+[A-Za-z_])(?<!__asm__)
    # EXPORT int f(), but not HANDLE const h
    | [A-Z][A-Z0-9_]{{2,}}+(?=[ \t]+(?:const\s+)?+[A-Za-z_][\w:]*+
        (?:<[^;(){{}}]{{0,200}}>)?[\s*&]+[A-Za-z_])
    # class EXPORT Name {{
    | (?:(?<=class\ )|(?<=struct\ ))[A-Z][A-Z0-9_]{{2,}}+(?=\ +(?!final\b)\w+\s*(?:[{{:]|final\b))
    # int WINAPI f()
    | (?:WINAPI|CALLBACK|[A-Z_]+_(?:API|CALL))(?=\ \w+\()
    ) | <<<[^;{{}}]{{1,300}}?>>>(?=\s*\()""",
    re.VERBOSE,
)
# The first group of each is blanked.
_UNPARSABLE = (
    # A macro that is a statement by itself, with no semicolon.
    re.compile(
        r"(?:[;{}]|\A)\s*+((?:[A-Z_][A-Z0-9_]{3,}+(?:[ \t]*\n\s*+|\s*+(?=\{)))+)(?=[\w{]|\}\s*\n\s*\w)"
    ),
    # container_of(p, struct node, link)
    re.compile(r",\s*(struct)(?=\s+\w+\s*,)"),
)
_MACRO_IN_STRING = re.compile(r'"\s*+(PRI\w{2,}|[A-Z_][A-Z0-9_a-z]{3,}+)(?=\s*[",);])')
_OPERATOR_WORDS = {" and ": " &&  ", " or ": " || "}
_OPERATOR_WORD = re.compile("|".join(_OPERATOR_WORDS))
_PRAGMA = re.compile(r"^[ \t]*#[ \t]*pragma\b.*", re.MULTILINE)
_BARE_CONDITION = re.compile(r"\bif (\w+) \{")
_UNTERMINATED_CALL = re.compile(rf"\n[ \t]+[A-Z][A-Z0-9_]+{_ARGUMENTS}[ \t]*\n\s*( )(?=[A-Za-z}}])")
_MACRO_CALL = re.compile(r"\b[A-Z][A-Z0-9_]+\s*\(")
_MACRO_PUNCTUATION = re.compile(r"[(){};]|\b(?:return|break|continue|goto|throw)\b")
_ARGUMENT_END = re.compile(r"[\s;]*[,)]")


# Stands for a macro among the pieces of a string.
UNKNOWN_TEXT = r"\?"

Edit = tuple[int, str]


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n")) if "\n" in text else " " * len(text)


@lru_cache(maxsize=4096)
def bare_code(text: str) -> str:
    """Without comments, and with nothing between the quotes of its literals."""

    def hide(found: re.Match[str]) -> str:
        token = found[0]
        return blank(token) if token[0] == "/" else token[-1] + blank(token[1:-1]) + token[-1]

    return _COMMENT_OR_LITERAL.sub(hide, text)


def without_directives(code: str) -> str:
    return DIRECTIVE.sub(lambda found: blank(found[0]), code)


def parsable(text: str) -> str:
    """Without comments, qualifier macros, and the statement syntax that only a macro's argument can have."""
    code = without_directives(bare_code(text))
    edits = [(found.start(), blank(found[0])) for found in _QUALIFIER.finditer(code)]
    edits += ((found.start(), blank(found[0])) for found in _PRAGMA.finditer(bare_code(text)))
    edits += ((found.start(1), blank(found[1])) for each in _UNPARSABLE for found in each.finditer(code))
    edits += ((found.start(), f"if({found[1]}){{") for found in _BARE_CONDITION.finditer(code))
    edits += ((found.start(1), ";") for found in _UNTERMINATED_CALL.finditer(code))
    edits += ((found.start(1), _as_string(found[1])) for found in _MACRO_IN_STRING.finditer(code))
    edits += ((found.start(), _OPERATOR_WORDS[found[0]]) for found in _OPERATOR_WORD.finditer(code))
    edits += _statements_as_arguments(code)
    kept = _COMMENT_OR_LITERAL.sub(lambda found: blank(found[0]) if found[0][0] == "/" else found[0], text)
    pieces, position = [], 0
    for start, replacement in sorted(edits):
        if start >= position:
            pieces += [kept[position:start], replacement]
            position = start + len(replacement)
    return "".join([*pieces, kept[position:]])


def _as_string(macro: str) -> str:
    return (f'"j{macro[3]}"' if macro.startswith("PRI") else f'"{UNKNOWN_TEXT}"').ljust(len(macro))


def _statements_as_arguments(code: str) -> Iterator[Edit]:
    """`CHECK(ok, log(); return -1)` becomes `CHECK(ok, log(),        -1)`."""
    position = 0
    while call := _MACRO_CALL.search(code, position):
        parentheses, braces, position = 1, 0, len(code)
        for found in _MACRO_PUNCTUATION.finditer(code, call.end()):
            token = found[0]
            parentheses += (token == "(") - (token == ")")
            braces += (token == "{") - (token == "}")
            if not parentheses or braces < 0:
                position = found.end()
                break
            if braces or token in "(){}":
                continue
            ends_argument = _ARGUMENT_END.match(code, found.end())
            if token == ";":
                yield found.start(), " " if ends_argument else ","
            else:
                yield found.start(), token.upper() if ends_argument else blank(token)
