name: Plan

on: pull_request

permissions:
  actions: read
  contents: read
  id-token: write
  pull-requests: write

defaults:
  run:
    shell: bash

jobs:
  plan:
    # A fork cannot assume the role.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        root: [network, envs/dev, envs/stage, envs/prod]
    # The plan of the last push must be the last one stored.
    concurrency: plan-${{ github.event.number }}-${{ matrix.root }}
    # What comes from a pull request reaches the shell as a variable, and never as part of a script.
    env:
      ROOT: ${{ matrix.root }}
      PR: ${{ github.event.number }}
      AUTHOR: ${{ github.event.pull_request.user.login }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          package: ${{ vars.PRAVO_PACKAGE }}
          role: ${{ vars.AWS_PLAN_ROLE }}
      # It leaves no memory in its turn: only its own pull request could read that.
      - uses: ./.github/actions/recall
        with:
          root: ${{ matrix.root }}
      - name: Install the providers
        run: pravo -C "$ROOT" init --frozen
      - name: Plan
        run: pravo -C "$ROOT" plan --store --label "pr-$PR" --for "$AUTHOR" --markdown | tee plan.md
        env:
          PRAVO_IDENTITY: identities/planner.json
      - name: Comment, on a refused plan too
        if: ${{ !cancelled() }}
        run: if [ -s plan.md ]; then gh pr comment "$PR" --body-file plan.md; fi
        env:
          GH_TOKEN: ${{ github.token }}
