set -eu
python -m coverage erase
python -m coverage run -m unittest -q
python -m coverage report
