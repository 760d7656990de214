import random
import re

from app.git.patterns import whole_words


def test_many_words_match_as_each_would_by_itself():
    chance = random.Random(1)

    def spell(longest):
        return "".join(chance.choices("ab_ .+", k=chance.randint(1, longest)))

    for _ in range(500):
        words, text = [f"a{spell(3)}b"[: chance.randint(1, 5)].rstrip(" .+") for _ in range(5)], spell(12)
        singly = any(re.search(rf"\b{re.escape(word)}\b", text) for word in words)
        assert any(re.search(pattern, text) for pattern in whole_words(words)) == singly


def test_a_word_beyond_ascii_is_found():
    assert any(
        re.search(pattern.encode(), "见 说明.md".encode()) for pattern in whole_words(["说明.md", "a"])
    )
