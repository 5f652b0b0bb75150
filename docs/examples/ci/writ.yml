name: writ
on:
  pull_request:
permissions:
  contents: read
jobs:
  writ:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install github.com/writ-policy/writ/cmd/writ@latest
      - run: writ lint --format github
      - run: writ test --mutate --format github
      - name: Judge the added rows
        env:
          AUTHOR: ${{ github.event.pull_request.user.login }}
        run: writ check --since "$BASE" --actor-is "$AUTHOR" --format github registers
      - name: Review the policy
        env:
          ACCEPTED: ${{ vars.WRIT_ACCEPT }}
        run: writ review --base "$BASE" --accept "$ACCEPTED" --format markdown >> "$GITHUB_STEP_SUMMARY"
