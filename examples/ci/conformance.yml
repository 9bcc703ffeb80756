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
      # Or a wheel, or git+URL@COMMIT: pin it, so that new rules arrive when you choose.
      - run: pip install ./vendor/promisecheck
      - run: >
          promisecheck run index.js --baseline known.json
          --json report.json --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: promisecheck
          path: report.json
