name: Drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  actions: read
  contents: read
  id-token: write

defaults:
  run:
    shell: bash

jobs:
  drift:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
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
          role: ${{ vars.AWS_PLAN_ROLE }}
      - uses: ./.github/actions/recall
        with:
          root: ${{ matrix.root }}
      - name: Install the providers
        run: pravo -C "$ROOT" init --frozen
      - name: Look for drift
        run: pravo -C "$ROOT" drift --markdown | tee -a "$GITHUB_STEP_SUMMARY"
        env:
          PRAVO_IDENTITY: identities/planner.json
      # A job that fails or finds drift has seen the state too.
      - if: ${{ always() }}
        uses: ./.github/actions/remember
        with:
          root: ${{ matrix.root }}
