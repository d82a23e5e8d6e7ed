name: Recall the state
description: Restores what earlier jobs on main have seen of a root's state, so that pravo refuses a rolled-back bucket
inputs:
  root:
    description: The root's folder
    required: true
runs:
  using: composite
  steps:
    # The cache that was saved last may be that of a slow job, so this takes the one that has seen most.
    - id: find
      run: |
        keys=$(gh cache list --key "pravo-seen:$ROOT:" --ref refs/heads/main --sort created_at --limit 100 --json key)
        key=$(jq -r 'map(.key) | max // ""' <<< "$keys")
        if [ -z "$key" ]; then echo "::warning::No job has left its memory of $ROOT, so only pravo.trust guards against a rollback"; fi
        echo "key=$key" >> "$GITHUB_OUTPUT"
        echo "RECALLED=$key" >> "$GITHUB_ENV"
        echo "PRAVO_CONFIG_DIR=$RUNNER_TEMP/pravo" >> "$GITHUB_ENV"
      shell: bash
      env:
        ROOT: ${{ inputs.root }}
        GH_TOKEN: ${{ github.token }}
    - if: ${{ steps.find.outputs.key }}
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ runner.temp }}/pravo/seen
        fail-on-cache-miss: true
