check:
	python3 tools/check_rounds.py rounds/*.csv

.PHONY: check
