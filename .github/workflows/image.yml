name: Image

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  smoke-test:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
        working-directory: hostspecs/deploy
    steps:
      - uses: actions/checkout@v5
      - run: docker compose build
      - name: Start two replicas, with a token that may make two calls
        run: |
          echo "TOKEN=$(docker compose run --rm -T gateway tokens add ci --daily 2)" >> "$GITHUB_ENV"
          docker compose up --detach --wait
      - name: They are not root, need the token, and share its limit
        run: |
          test "$(docker compose exec -T gateway id -u)" = 10001
          curl --fail --retry 5 --retry-all-errors http://127.0.0.1:8787/healthz
          # The address guard refuses this page, so the call counts and nothing is sent.
          status() { curl -s -o /dev/null -w '%{http_code}' "$@" 'http://127.0.0.1:8787/v1/fetch?url=http://localhost:8787/healthz'; }
          test "$(status)" = 401
          for expected in 422 422 429 429; do
            test "$(status -H "Authorization: Bearer $TOKEN")" = "$expected"
          done
          test "$(docker compose exec -T redis redis-cli dbsize)" -gt 0
      - if: always()
        run: docker compose logs && docker compose down --volumes
