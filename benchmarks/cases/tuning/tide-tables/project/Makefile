VERSION = 2.4.1

tides: tides.c
	$(CC) $(CFLAGS) -DVERSION='"$(VERSION)"' -o $@ $<

.PHONY: version
version:
	@echo $(VERSION)
