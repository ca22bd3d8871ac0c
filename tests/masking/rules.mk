TEST_PROGRAMS  += $(BUILD)/tests/compare_masks
BENCH_PROGRAMS += $(BUILD)/tests/compare_masks

$(BUILD)/tests/compare_masks: $(call objects,tests/masking/compare.c) $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
