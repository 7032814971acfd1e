- id: agentc-check
  name: agentc check
  description: Answer the questions of every specification.
  # A change to an imported file, a log or a policy can break a specification that has not changed.
  entry: agentc check
  args: ["."]
  language: rust
  files: \.(agent|csv|tsv|xlsx)$
  pass_filenames: false

- id: agentc-fmt
  name: agentc fmt
  description: Format specifications in place.
  entry: agentc fmt
  language: rust
  files: \.agent$
