# Save as .github/workflows/lobbi.yml, and set the repository variable LOBBI_SOURCE to
# git+<URL of Lobbi's repository>@<tag or commit>.
name: Lobbi

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  lobbi:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # code scanning, in a private repository
      security-events: write # code scanning
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v4
        with:
          # A pull request is checked out as a merge whose first parent is the target branch.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install Lobbi
        env:
          LOBBI_SOURCE: ${{ vars.LOBBI_SOURCE }}
        run: pip install "$LOBBI_SOURCE"

      # Annotations and the job summary need no flag.
      - name: Gate the pull request
        if: github.event_name == 'pull_request'
        run: >-
          lobbi check --base HEAD^1
          --output sarif:lobbi-reports/lobbi.sarif
          --output html:lobbi-reports/lobbi.html
          --output markdown:lobbi-reports/lobbi.md
      - name: Report on the main branch
        if: github.event_name == 'push'
        run: >-
          lobbi report
          --output sarif:lobbi-reports/lobbi.sarif
          --output html:lobbi-reports/lobbi.html

      - name: Keep the page
        if: ${{ !cancelled() && hashFiles('lobbi-reports/lobbi.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: lobbi
          path: lobbi-reports/lobbi.html
      # Drop this step if the repository has no code scanning.
      - name: Send findings to code scanning
        if: ${{ !cancelled() && hashFiles('lobbi-reports/lobbi.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: lobbi-reports/lobbi.sarif
      # The token of a fork's pull request may not comment. The job summary has the same text.
      - name: Comment on the pull request
        if: >-
          !cancelled() && hashFiles('lobbi-reports/lobbi.md') != ''
          && github.event.pull_request.head.repo.full_name == github.repository
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        # All workflows comment as one user, so this job knows its own comment by a mark.
        run: |
          export MARK="<!-- lobbi job: $GITHUB_WORKFLOW / $GITHUB_JOB -->"
          { cat lobbi-reports/lobbi.md; echo; echo "$MARK"; } > lobbi-reports/comment.md
          issues="$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues"
          own=$(gh api --paginate "$issues/$NUMBER/comments" --jq '.[]
            | select(.user.login == "github-actions[bot]")
            | select((.body | startswith("<!-- lobbi -->")) and (.body | contains(env.MARK)))
            | .id')
          if [ -n "$own" ]; then
            gh api --silent -X PATCH "$issues/comments/${own%%$'\n'*}" -F body=@lobbi-reports/comment.md
          else
            gh api --silent "$issues/$NUMBER/comments" -F body=@lobbi-reports/comment.md
          fi
