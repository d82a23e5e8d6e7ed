name: Plan

on: pull_request

permissions:
  contents: read
  id-token: write
  pull-requests: write

defaults:
  run:
    shell: bash

jobs:
  plan:
    # A fork gets no secrets.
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
      - name: Install the providers
        run: pravo -C "$ROOT" init --frozen
      - name: Plan
        run: pravo -C "$ROOT" plan --store --label "pr-$PR" --for "$AUTHOR" --markdown | tee plan.md
        env:
          PRAVO_IDENTITY: ${{ secrets.PRAVO_PLAN_IDENTITY }}
      - name: Comment, on a refused plan too
        if: ${{ !cancelled() }}
        run: if [ -s plan.md ]; then gh pr comment "$PR" --body-file plan.md; fi
        env:
          GH_TOKEN: ${{ github.token }}
