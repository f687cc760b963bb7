"""The GitHub Action. `action.yml` only finds a Python for `install.py`, and then runs this package."""
