name: conformance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  promisecheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: npm ci
      - run: pip install "$SOURCE"
        env:
          # A repository variable: git+URL@COMMIT of promisecheck, or the path of its wheel.
          SOURCE: ${{ vars.PROMISECHECK_SOURCE }}
      - run: >
          promisecheck run index.js --baseline known.json
          --json report.json --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: promisecheck
          path: report.json
