name: whybreak
description: It works here and fails there. Find the few variables, settings or packages that cause the failure.
branding:
  icon: crosshair
  color: red

inputs:
  good:
    description: Where it works. A file, REV:path, capsule or date. Several go on a line each.
  bad:
    description: Where it fails. Its lines pair up with those of `good`. The job's own setup stands for a missing side.
  command:
    description: The command, with shell-style quoting. No shell runs it. Capsules bring their own.
  contains:
    description: The bug is this text in the output.
  matches:
    description: The bug is this regular expression in the output.
  junit:
    description: The bug is the failing tests of this JUnit report.
  format:
    description: The format of the setups, if it is not to be recognised. One for all, or a line for each pair.
  config-output:
    description: Where the command reads the candidate config.
  write-repro:
    description: Write good + the cause here. It holds real values, secrets included.
  timeout:
    description: For each run, as in 90 (seconds) or 15m. By default it is derived from the good run.
  parallel:
    description: Run up to this many trials at once.
  args:
    description: Further options of `whybreak bisect` (or `whybreak capture`), with shell-style quoting.
  capture:
    description: Do not search. Run the command once, and write a capsule to this path.

outputs:
  report-path:
    description: The absolute path of the redacted JSON report.
    value: ${{ steps.whybreak.outputs.report-path }}
  repro-path:
    description: The absolute path of the repro, or empty if none was written.
    value: ${{ steps.whybreak.outputs.repro-path }}
  failure-inducing-count:
    description: How many differences the causes have in all.
    value: ${{ steps.whybreak.outputs.failure-inducing-count }}
  command-executions:
    description: How often the command was started.
    value: ${{ steps.whybreak.outputs.command-executions }}
  cache-hits:
    description: How many trials were answered from the cache.
    value: ${{ steps.whybreak.outputs.cache-hits }}

runs:
  using: composite
  steps:
    - id: install
      name: Install whybreak
      shell: bash
      # The job's own Python may be too old, so look further.
      run: |
        for python in python3 python /usr/bin/python3 "$RUNNER_TOOL_CACHE"/Python/3.*/*/{bin/python3,python.exe}; do
          if "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            exec "$python" -I "$GITHUB_ACTION_PATH/src/whybreak/action/install.py"
          fi
        done
        echo "::error::whybreak needs Python 3.11 or later, with venv, on PATH or in the runner's tool cache."
        exit 1
    - id: whybreak
      name: Run whybreak
      shell: bash
      env:
        WHYBREAK_PYTHON: ${{ steps.install.outputs.python }}
        WHYBREAK_INPUTS: ${{ toJSON(inputs) }}
      run: exec "$WHYBREAK_PYTHON" -I -m whybreak.action
