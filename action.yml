name: Lobbi
description: Fails on the serious findings that a change adds, annotates them, and comments on the pull request.

inputs:
  path:
    description: The project's folder.
    default: .
  base:
    description: The commit or ref to compare with. By default the event decides.
    default: ""
  args:
    description: More flags for `lobbi check`, such as `--phase security`.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request. It needs the permission to write to pull requests.
    default: "true"
  python-version:
    description: The Python that runs Lobbi. The job's own is left as it is.
    default: "3.13"

outputs:
  reports:
    description: The folder that holds lobbi.html, lobbi.json, lobbi.md and lobbi.sarif.
    value: ${{ steps.gate.outputs.reports }}

# Values reach the shell as variables only. With -I, Python imports nothing from the checkout.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - id: install
      name: Install Lobbi
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PROJECT: ${{ inputs.path }} ${{ inputs.args }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/lobbi-venv"
        python="$RUNNER_TEMP/lobbi-venv/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/lobbi-venv/Scripts/python.exe"
        "$python" -I -m pip install -q --disable-pip-version-check "$GITHUB_ACTION_PATH"
        key=$(echo "$GITHUB_WORKFLOW $GITHUB_JOB $PROJECT" | git hash-object --stdin)
        printf 'python=%s\nkey=%s\n' "$python" "$key" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/lobbi-cache
        key: lobbi-${{ runner.os }}-${{ steps.install.outputs.key }}-${{ github.sha }}
        restore-keys: lobbi-${{ runner.os }}-${{ steps.install.outputs.key }}-
    - id: gate
      name: Run the gate
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LOBBI_CACHE_DIR: ${{ runner.temp }}/lobbi-cache
        LOBBI_KEY: ${{ steps.install.outputs.key }}
        LOBBI_PATH: ${{ inputs.path }}
        LOBBI_BASE: ${{ inputs.base }}
        LOBBI_ARGS: ${{ inputs.args }}
        LOBBI_COMMENT: ${{ inputs.comment }}
        LOBBI_TOKEN: ${{ github.token }}
      run: '"$PYTHON" -I -m lobbi_hooks.cli.github_action'
    - if: ${{ !cancelled() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/lobbi-cache
        key: lobbi-${{ runner.os }}-${{ steps.install.outputs.key }}-${{ github.sha }}
