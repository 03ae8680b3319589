name: wedgewatch
description: Reviews infrastructure changes for what passes CI and then wedges.
branding:
  icon: eye
  color: orange

inputs:
  base:
    description: The branch or commit to compare with. By default it follows from the event.
    default: ""
  chart-hosts:
    description: The only hosts to fetch sources from, separated by commas. By default, any public host.
    default: ""
  sarif-file:
    description: Also write a SARIF report to this path.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: .
  token:
    description: Fetches the history that a shallow checkout lacks.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install wedgewatch
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - name: Review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        EVENT_BASE: >-
          ${{ github.event.merge_group.base_ref
          || (!github.base_ref && github.ref_name == github.event.repository.default_branch && github.event.before)
          || format('refs/heads/{0}', github.base_ref || github.event.repository.default_branch) }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
        PYTHON: ${{ steps.python.outputs.python-path }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        TOKEN: ${{ inputs.token }}
        WEDGEWATCH_CHART_HOSTS: ${{ inputs.chart-hosts }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"
