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
      - name: Show what changed for the model
        if: github.event_name == 'pull_request'
        run: npx toolfold diff --base "origin/$GITHUB_BASE_REF" --reporter markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Check the catalog # fails on a breaking change, a loosened rule or a stale snapshot
        if: github.event_name == 'pull_request'
        run: npx toolfold check --base "origin/$GITHUB_BASE_REF"
        env:
          FORCE_COLOR: "1"
      - name: Look for drift # the only step that needs the sources, and any secrets of theirs
        if: github.event_name == 'schedule'
        run: npx toolfold check --live --reporter "markdown=$GITHUB_STEP_SUMMARY"
      - run: npx vitest run # replays calls.jsonl, so it needs no source either
