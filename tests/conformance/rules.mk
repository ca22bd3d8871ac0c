# The conformance suite as a program without Check, so that it builds for every target.
CONFORMANCE := $(BUILD)/tests/conformance$(EXE)
CONFORMANCE_OBJECTS := $(call objects,tests/conformance/main.c \
                           $(addprefix tests/support/,answer.c conformance.c conformance_cases.c generate.c))
TEST_PROGRAMS += $(CONFORMANCE)

$(CONFORMANCE): $(CONFORMANCE_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CUDA_LIBS) $(LIBS) -o $@
