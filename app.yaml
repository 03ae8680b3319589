# The GitHub App manifest: what to enter when registering the App. See docs/server.md.
# Replace wedgewatch.example.com with the address of your server.
name: wedgewatch
description: Reviews infrastructure pull requests for changes that pass CI and then wedge.
url: https://wedgewatch.example.com
public: false
hook_attributes:
  url: https://wedgewatch.example.com/webhook
  active: true
default_permissions:
  checks: write # the check run and its Re-run button
  contents: read # git fetch
  issues: read # needed to receive issue_comment, which carries /recheck
  merge_queues: read # needed to receive merge_group
  metadata: read # who may ask for /recheck
  pull_requests: write # reviews, comments and reactions
default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
