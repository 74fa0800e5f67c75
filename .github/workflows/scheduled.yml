name: Scheduled checks

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fresh-seeds:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      SEEDS: "2000"
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      # A failing case has its seed in its name. To repeat it, set FIRST_SEED to that and SEEDS to 1.
      - name: Run the routing property test on seeds that no earlier run had
        run: FIRST_SEED=$((GITHUB_RUN_NUMBER * SEEDS)) uv run pytest --dist=load tests/core/test_race_properties.py

  # A new release of a dependency can drop a platform's wheel with no change here.
  wheels:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: uv run pytest -m packaging
