# Copy this to .github/workflows/, and set the variable DELTADDL_REPOSITORY to the OWNER/NAME that
# holds deltaddl's source. Findings appear on the lines of the pull request.
name: Check migrations

on:
  pull_request:
    paths: ["migrations/**", "queries/**"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.DELTADDL_REPOSITORY }}
          path: .deltaddl
      - name: Build deltaddl
        run: .deltaddl/dev run --version
      - name: Check
        run: .deltaddl/build/deltaddl check migrations --consumers queries --format github
