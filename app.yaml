# The GitHub App manifest, from which the set-up page registers the App. See docs/install.md.
# To register it by hand, replace wedgewatch.example.com with the address of your server.
name: wedgewatch
description: Reviews infrastructure pull requests for changes that pass CI and then wedge.
url: https://wedgewatch.example.com
public: false
hook_attributes:
  url: https://wedgewatch.example.com/webhook
  active: true
default_permissions:
  checks: write # the check run and its Re-run button
  contents: read # git fetch, and the settings that say who may override
  issues: read # needed to receive issue_comment, which carries commands
  merge_queues: read # needed to receive merge_group
  metadata: read # the role of whoever gives a command
  pull_requests: write # reviews, comments and reactions
default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
