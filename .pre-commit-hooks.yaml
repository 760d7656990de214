- id: menshen-review
  name: menshen review
  description: Reviews what is about to be committed, and refuses it for a P0 or P1 finding.
  entry: menshen review --staged
  args: [--fail-on, P1]
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
