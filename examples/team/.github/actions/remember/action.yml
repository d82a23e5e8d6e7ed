name: Remember the state
description: Saves what this job has seen of a root's state, for the action recall
inputs:
  root:
    description: The root's folder
    required: true
runs:
  using: composite
  steps:
    # A cache cannot be overwritten, so its key counts the changes to the members and the log entries that were seen.
    - id: count
      run: |
        shopt -s nullglob
        count=$(cat /dev/null "$RUNNER_TEMP"/pravo/seen/*.json | jq -s 'map(.chain.sequence + .log.sequence) | add // 0')
        key=$(printf 'pravo-seen:%s:%012d' "$ROOT" "$count")
        if [ "$count" -gt 0 ] && [ "$key" != "$RECALLED" ]; then echo "key=$key" >> "$GITHUB_OUTPUT"; fi
      shell: bash
      env:
        ROOT: ${{ inputs.root }}
    - if: ${{ steps.count.outputs.key }}
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.count.outputs.key }}
        path: ${{ runner.temp }}/pravo/seen
