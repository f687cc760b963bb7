WARNINGS = -Wall -Werror=missing-prototypes -Werror=return-type -Werror=unused-result

launch: launch.c
	$(CC) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ $<

check: launch
	test "$$(./launch echo ready)" = ready

.PHONY: check
