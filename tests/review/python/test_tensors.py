from app.review.checks.python.tensors import tensors

FAULTY = """
import torch

class Net(torch.nn.Module):
    def __init__(self):  # <- module-not-initialised
        self.on_host = self.weight.device == "cpu"  # <- device-compared-with-text

class Scale(torch.autograd.Function):
    def forward(ctx, x, weight, factor):
        ctx.save_for_backward(x, weight)

    def backward(ctx, grad):
        weight, x = ctx.saved_tensors  # <- saved-tensors
        return grad, None  # <- gradient-count
"""
SOUND = """
import torch

class Net(torch.nn.Module):
    def __init__(self, options):
        super().__init__()
        self.on_host = options.device == "cpu"

class Scale(torch.autograd.Function):
    def forward(ctx, x, weight, factor=1):
        ctx.save_for_backward(x, weight)

    def backward(ctx, grad):
        inputs, weight = ctx.saved_tensors
        return grad, None
"""


def test_a_slip_with_pytorch_is_reported(expect):
    expect(tensors, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(tensors, SOUND)
