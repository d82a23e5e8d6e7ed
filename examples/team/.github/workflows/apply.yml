name: Apply

on:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  id-token: write
  pull-requests: read

defaults:
  run:
    shell: bash

# There is no concurrency group, since by default one drops all but the last run that waits. Claims keep applies apart.
jobs:
  apply:
    runs-on: ubuntu-latest
    # Only this may assume the role that opens the applier's identity. Let only main deploy to it.
    environment: apply
    # One root at a time, and none after a failure.
    strategy:
      max-parallel: 1
      matrix:
        root: [network, envs/dev, envs/stage, envs/prod]
    env:
      ROOT: ${{ matrix.root }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          package: ${{ vars.PRAVO_PACKAGE }}
          role: ${{ vars.AWS_APPLY_ROLE }}
      - uses: ./.github/actions/recall
        with:
          root: ${{ matrix.root }}
      - name: Install the providers
        run: pravo -C "$ROOT" init --frozen
      - name: Find the pull request
        run: |
          number=$(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" --jq '.[0].number')
          echo "LABEL=pr-$number" >> "$GITHUB_ENV"
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Apply
        run: |
          plans=$(pravo -C "$ROOT" plan list --all --label "$LABEL" --json)
          stored=$(jq 'any(.plans[]; .superseded | not)' <<< "$plans")
          if [ "$stored" = true ]; then
            pravo -C "$ROOT" apply --label "$LABEL" --replan --lock-timeout 15m
          else
            # This can change outputs alone: the review policy refuses a change that nobody approved.
            pravo -C "$ROOT" apply --auto-approve --lock-timeout 15m
          fi
        env:
          PRAVO_IDENTITY: identities/applier.json
      # A job that fails or finds drift has seen the state too.
      - if: ${{ always() }}
        uses: ./.github/actions/remember
        with:
          root: ${{ matrix.root }}
