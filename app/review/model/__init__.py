"""The model's review.

In a child process, `plan` cuts the change into pieces and packs them with their context, and `claims` tests
what the model says against the repository. In the parent's threads, `reader` has `finder`, `verifier` and
`summariser` make the calls. `shapes` passes between the two.
"""
