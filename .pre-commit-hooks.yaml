- id: wedgewatch
  name: wedgewatch
  description: Reviews the branch, with the staged changes, for what passes CI and then wedges.
  entry: wedgewatch review --staged
  language: python
  pass_filenames: false
  # A commit that only deletes files gives pre-commit none to match.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: wedgewatch-tools
  name: wedgewatch tools install
  description: Installs helm and kustomize for the other hook, where they are not on the PATH.
  entry: wedgewatch tools install
  language: python
  pass_filenames: false
  always_run: true
  stages: [manual]
  minimum_pre_commit_version: 3.2.0
