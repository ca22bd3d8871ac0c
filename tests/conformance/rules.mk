# The conformance suite as a program without Check, so that it builds for every target.
CONFORMANCE := $(BUILD)/tests/conformance$(EXE)
CONFORMANCE_OBJECTS := $(call objects,tests/conformance/main.c)
TEST_PROGRAMS += $(CONFORMANCE)

$(CONFORMANCE): $(CONFORMANCE_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CUDA_LIBS) $(LIBS) -o $@

$(BUILD)/tests/reference: LIBS += -lparasail
TEST_PROGRAMS += $(BUILD)/tests/truth

# The same program with the arithmetic of NVIDIA's cards, for PoCL.
ifndef WINDOWS
TEST_PROGRAMS += $(BUILD)/tests/conformance_nvidia
$(call objects,tests/conformance/emulate_nvidia.c): tests/conformance/emulate_nvidia.cl
$(BUILD)/tests/conformance_nvidia: $(CONFORMANCE_OBJECTS) $(call objects,tests/conformance/emulate_nvidia.c) $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=opencl_api_open $^ $(CUDA_LIBS) $(LIBS) -o $@
endif

# The same program with AVX-512 emulated, in Intel's form, which uses all that the other does. Its objects come before
# the archive, and so stand in for the real ones.
ifneq ($(filter avx512,$(SIMD_SETS)),)
SIMD_FLAGS_emulated := -Wno-psabi -include tests/conformance/emulate_avx512.h
$(eval $(call simd_rule,emulated,avx512_intel))
$(BUILD)/obj/cpu_fallback/emulated/level.o: cpu_fallback/level.c
	@mkdir -p $(@D)
	$(CC) $(C_RULES) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) '-D__builtin_cpu_supports(feature)=1' \
	    '-D__builtin_cpu_is(maker)=1' -MMD -MP -c $< -o $@

TEST_PROGRAMS += $(BUILD)/tests/conformance_emulated
$(BUILD)/tests/conformance_emulated: $(CONFORMANCE_OBJECTS) $(call simd_objects,emulated) \
                                     $(BUILD)/obj/cpu_fallback/emulated/level.o $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(CUDA_LIBS) $(LIBS) -o $@
endif
