# Needs toolfold and vitest in the devDependencies of package.json.
name: toolfold

on:
  pull_request:
  schedule:
    - cron: "17 6 * * 1-5"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # --base reads the branch that the pull request goes into
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - name: Check the catalog
        if: github.event_name == 'pull_request'
        run: npx toolfold check --base "origin/$GITHUB_BASE_REF" --reporter "markdown=$GITHUB_STEP_SUMMARY"
        env:
          FORCE_COLOR: "1"
      # If your sources are files of this repository, drop the condition: an edit without a refresh then fails at once.
      - name: Look for drift # the only step that needs the sources, and any secrets of theirs
        if: github.event_name == 'schedule'
        run: npx toolfold check --live --reporter "markdown=$GITHUB_STEP_SUMMARY"
      - run: npx vitest run
