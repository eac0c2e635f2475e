name: Newest MuJoCo

# The book pins MuJoCo. This run says when a new release would change one of its results.
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - run: make data
      - run: .venv/bin/python -m pip install --upgrade mujoco
      - run: make verify COMPLETE=1
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: ledger
          path: _build/checks.json
