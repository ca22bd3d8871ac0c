BOINC_TOOLS   := $(BUILD)/tests/boinc_stage $(BUILD)/tests/boinc_widen
TEST_PROGRAMS += $(BOINC_TOOLS) $(BUILD)/tests/opencl_disguise.so

$(BOINC_TOOLS): $(BUILD)/tests/boinc_%: $(BUILD)/obj/tests/boinc/%.o $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/opencl_disguise.so: $(call objects,tests/boinc/disguise.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -o $@

$(BUILD)/tests/glue_assignment: $(call objects,boinc_glue/app/arguments.c boinc_glue/app/assignment.c)

# These tests mostly wait for a client, so each file runs its own side by side.
job/boinc/%: BATS_FLAGS := --jobs 8 --no-parallelize-across-files
