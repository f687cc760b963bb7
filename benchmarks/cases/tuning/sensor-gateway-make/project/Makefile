CFLAGS ?= -O2 -Wall

frame_test: frame_test.o frame.o

frame.o frame_test.o: frame.h

check: frame_test
	./frame_test

.PHONY: check
