# The kernels in simd/ are compiled once for each instruction set that the target may have, and level.c picks one at run
# time. No other file gets these flags.
PROCESSOR := $(firstword $(subst -, ,$(MACHINE)))
SIMD_SETS := $(if $(filter x86_64 i%86,$(PROCESSOR)),sse2 avx2 avx512 avx512_intel,$(if $(filter aarch64,$(PROCESSOR)),neon))

SIMD_FLAGS_sse2         := -msse2
SIMD_FLAGS_avx2         := -mavx2
SIMD_FLAGS_avx512       := -mavx512bw
SIMD_FLAGS_avx512_intel := -mavx512bw

simd_objects = $(patsubst cpu_fallback/simd/%.c,$(BUILD)/obj/cpu_fallback/$(1)/%.o,$(wildcard cpu_fallback/simd/*.c))

# The folder for the objects, and the instruction set. SIMD_FLAGS_<folder> has the flags.
define simd_rule
$(BUILD)/obj/cpu_fallback/$(1)/%.o: cpu_fallback/simd/%.c
	@mkdir -p $$(@D)
	$$(CC) $$(C_RULES) $$(INCLUDES) $$(CPPFLAGS) $$(CFLAGS) $$(SIMD_FLAGS_$(1)) -DSIMD_SET=$(2) -MMD -MP -c $$< -o $$@
endef

$(foreach set,$(SIMD_SETS),$(eval $(call simd_rule,$(set),$(set))))
CORE_OBJECTS += $(foreach set,$(SIMD_SETS),$(call simd_objects,$(set)))
