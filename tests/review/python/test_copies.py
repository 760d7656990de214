from app.review.checks.python.copies import copies

FAULTY = """
def project(self, q, k, q_bias, k_bias):
    q_out = self.q_proj(q) + q_bias
    k_out = self.k_proj(k) + q_bias  # <- half-edited-copy
"""
SOUND = """
def project(self, q, k, q_bias):
    q_out = self.q_proj(q) + q_bias
    k_out = self.k_proj(k) + q_bias

def reshape(key, value):
    key = key.view(key.shape)
    value = value.view(key.shape)
"""


def test_a_half_edited_copy_is_reported(expect):
    expect(copies, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(copies, SOUND)
