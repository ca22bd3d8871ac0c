BOINC_TEST_PROGRAMS := $(addprefix $(BUILD)/tests/boinc_,stage)
TEST_PROGRAMS       += $(BOINC_TEST_PROGRAMS)

$(BOINC_TEST_PROGRAMS): $(BUILD)/tests/boinc_%: $(BUILD)/obj/tests/boinc/%.o $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
