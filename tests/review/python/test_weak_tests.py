from app.review.checks.python.weak_tests import weak_tests

FAULTY = """
def test_same(self):
    result = run()
    self.assertEqual(result, result)  # <- test-compares-with-itself

def test_close(self):
    torch.allclose(run(), reference())  # <- test-result-ignored

def test_length(self):
    self.assertTrue(len(run()), 3)  # <- test-always-passes

def test_quiet():
    try:
        assert run() == 1  # <- test-swallows-failure
    except Exception:
        pass

def test_golden():
    golden = reference()  # <- test-expected-unused
    assert run() is not None

def test_nothing():  # <- test-asserts-nothing
    result = run()
"""
SOUND = """
def test_repeatable(self):
    self.assertEqual(run(), run())
    self.assertTrue(run(), "it should run")
    assert torch.allclose(run(), reference())

def test_smoke():
    run()
"""


def test_a_test_that_cannot_fail_is_reported(expect):
    expect(weak_tests, FAULTY, path="tests/test_code.py")


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(weak_tests, SOUND, path="tests/test_code.py")
