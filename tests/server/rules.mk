SERVER_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/server/*.c))
TEST_PROGRAMS += $(SERVER_TOOLS)
BENCH_PROGRAMS += $(SERVER_TOOLS)

$(SERVER_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

.PHONY: test-server
test-server: all $(SERVER_TOOLS) ## a whole job on a throwaway BOINC project; BOINC_SERVER names a built server tree
	BUILD=$(abspath $(BUILD)) BOINC_SERVER=$(abspath $(BOINC_SERVER)) bats --timing tests/server/real
