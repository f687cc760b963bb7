CFLAGS ?= -O1 -Wall

check: test_laps
	./test_laps

test_laps: test_laps.c laps.c laps.h
	$(CC) $(CFLAGS) -o $@ test_laps.c laps.c

.PHONY: check
