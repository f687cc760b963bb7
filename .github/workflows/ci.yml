name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        name: Install the sandbox and the shells
        # Ubuntu's AppArmor keeps user namespaces from bubblewrap.
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap fish locales zsh
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m pip install -e ".[dev]"
      - if: runner.os == 'Linux'
        run: ruff check . && ruff format --check . && mypy
      - run: python -m pytest -q -n auto -rs

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - id: demo
        uses: ./
        with:
          good: src/whybreak/demo/good.env
          bad: src/whybreak/demo/bad.env
          command: python src/whybreak/demo/app.py
      - name: Check the answer
        shell: bash
        env:
          COUNT: ${{ steps.demo.outputs.failure-inducing-count }}
          REPORT: ${{ steps.demo.outputs.report-path }}
        run: test "$COUNT" = 2 && grep -F '"name":' "$REPORT" | grep -F FEATURE_CACHE
