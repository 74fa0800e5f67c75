name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - name: Check that the tag is the version of every distribution and manifest
        if: github.ref_type == 'tag'
        run: python3 scripts/set_version.py "${GITHUB_REF_NAME#v}" && git diff --exit-code
      - name: Install by every route, and search
        run: uv run pytest -m packaging
      - run: uv build --all-packages
      - name: Smoke-test the wheels that will be published
        run: |
          uv venv "$RUNNER_TEMP/smoke"
          uv pip install --python "$RUNNER_TEMP/smoke" dist/*.whl
          "$RUNNER_TEMP/smoke/bin/search-failover" status --json |
            jq --exit-status '.plugin_errors == null and (.chains.search | length > 0) and any(.chains.fetch[]; . == "local")'
      - uses: actions/upload-artifact@v5
        with:
          name: dist
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: [checks, build]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: astral-sh/setup-uv@v7
      - uses: actions/download-artifact@v6
        with:
          name: dist
          path: dist
      - run: uv publish --trusted-publishing always
