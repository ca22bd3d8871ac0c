FORGE := $(BUILD)/tests/server/forge
TEST_PROGRAMS += $(FORGE)

$(FORGE): $(BUILD)/obj/tests/server/forge.o $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

.PHONY: test-server
test-server: all $(FORGE) ## a whole job on a throwaway BOINC project; BOINC_SERVER names a built server tree
	BUILD=$(abspath $(BUILD)) BOINC_SERVER=$(abspath $(BOINC_SERVER)) bats --timing tests/server/real
