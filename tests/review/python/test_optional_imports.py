from app.review.checks.python.optional_imports import optional_imports

GUARDED = "import os\ntry:\n    import numpy\nexcept ImportError:\n    numpy = None\n"
CAREFUL = {"shop/a.py": GUARDED, "shop/b.py": GUARDED}


def test_a_plain_import_of_what_the_neighbours_guard_is_reported(expect):
    expect(optional_imports, "import numpy  # <- optional-import\n", CAREFUL)


def test_it_is_not_if_a_neighbour_needs_it_already(expect):
    expect(optional_imports, "import numpy\n", CAREFUL | {"shop/c.py": "import numpy\n"})


def test_a_conditional_name_is_reported_only_where_loading_needs_it(expect):
    code = """
        if is_plotting_available():
            from plotting import Axes, Figure

        def draw(figure: Figure):  # <- conditional-name
            return Axes(figure)
        """
    expect(optional_imports, code)
