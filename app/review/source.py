"""A file's text on one side of the change."""

from dataclasses import dataclass
from functools import cached_property

_SUFFIXES = {
    "python": ".py .pyi",
    "cpp": ".c .h .cc .cpp .cxx .hh .hpp .hxx .cu .cuh .inl .asc",
    "go": ".go",
    "java": ".java",
    "javascript": ".js .mjs .cjs .jsx",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "rust": ".rs",
    "shell": ".sh .bash",
    "cmake": ".cmake",
    "markdown": ".md .markdown",
    "json": ".json",
    "yaml": ".yaml .yml",
    "toml": ".toml",
    "csv": ".csv",
    "xml": ".xml",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SPACES = bytes(code if code > 127 or chr(code).isalnum() or code == ord("_") else 32 for code in range(256))


def language_of(path: str) -> str | None:
    """C counts as "cpp"."""
    name = path.rpartition("/")[2]
    return "cmake" if name == "CMakeLists.txt" else _LANGUAGES.get(name[max(name.rfind("."), 1) :].lower())


def suffixes_of(language: str | None) -> list[str]:
    return _SUFFIXES.get(language or "", "").split()


@dataclass(frozen=True)
class Source:
    path: str
    blob: str
    text: str
    # `text` has plain line ends either way.
    crlf: bool = False

    @property
    def language(self) -> str | None:
        return language_of(self.path)

    @cached_property
    def lines(self) -> list[str]:
        """Split as git does: `str.splitlines` also breaks at form feeds, which shifts the numbers."""
        return self.text.removesuffix("\n").split("\n")


def decode_source(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        text = str(from_bytes(content).best() or "")
    return text.replace("\r\n", "\n")


def words_of(text: str) -> set[str]:
    return set(split_words(text))


def split_words(text: str) -> list[str]:
    """Several times quicker than a pattern. What is beyond ASCII counts as part of a word."""
    return text.encode().translate(_SPACES).decode().split()
