- id: agentc-check
  name: agentc check
  description: Answer the questions of every specification.
  # An import, a log or a policy may have any name, and pre-commit does not count a deleted file.
  always_run: true
  entry: agentc check
  args: ["."]
  language: rust
  pass_filenames: false

- id: agentc-fmt
  name: agentc fmt
  description: Format specifications in place.
  entry: agentc fmt
  language: rust
  files: \.agent$
