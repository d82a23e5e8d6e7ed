name: Set up pravo
description: Installs pravo, and signs in to AWS with no stored key
inputs:
  package:
    description: The URL of a tarball of pravo. The name pravo in the npm registry is another project's.
    required: true
  role:
    description: The ARN of the role to assume
    required: true
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        node-version: 24
    - run: npm install --global "${PACKAGE:?Set the variable PRAVO_PACKAGE}"
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
    - uses: aws-actions/configure-aws-credentials@v5
      with:
        role-to-assume: ${{ inputs.role }}
        aws-region: us-east-1
