from app.review.checks.python.forwarding import forwarding

BEFORE = """
def copy(tree, deep):
    show(deep)
    return [copy(child, deep) for child in tree]
"""


def test_a_recursive_call_that_drops_the_new_parameter_is_reported(expect):
    after = """
        def copy(tree, deep, skip=()):
            show(deep, skip)
            return [copy(child, deep) for child in tree]  # <- new-parameter-not-passed
        """
    expect(forwarding, after, BEFORE)


def test_parameters_that_have_no_effect_are_reported(expect):
    after = """
        def copy(
            tree,
            deep,  # <- parameter-no-longer-used
            skip=(),  # <- new-parameter-unused
        ):
            show(tree)
            return list(tree)
        """
    expect(forwarding, after, BEFORE)


def test_an_override_takes_what_it_is_given(expect):
    method = "class Box(Base):\n    def draw(self{}):\n        clear()\n        paint()\n"
    expect(forwarding, method.format(", scale=1"), method.format(""))
