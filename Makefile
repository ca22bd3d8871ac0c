# Kindred's build. `make help` lists the goals. Sources are found by folder, so a new file needs no line here.

VERSION := 1.0.0
BUILD   ?= build
NVCC    ?= nvcc
CFLAGS  ?= -O2 -g

# No fused multiply-add: masking and statistics must round alike on every machine.
C_RULES   := -std=c11 -Wall -Wextra -Wconversion -ffp-contract=off -fvisibility=hidden -fPIC -pthread
INCLUDES  := -I. -I$(BUILD)/gen -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DKINDRED_VERSION='"$(VERSION)"'
LIBS      := -lz -lm -ldl -pthread
BOINC_CPPFLAGS ?= -isystem /usr/include/boinc -isystem /usr/include/boinc/lib
BOINC_LIBS     ?= -lboinc_api -lboinc

ifdef SANITIZE
CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

# Everything but the programs' own folders goes into one archive, and each program takes what it uses.
CORE         := $(BUILD)/lib/libcore.a
PROGRAM_ONLY := app/cli/% app/worker/% boinc_glue/app/% kernels/cuda/% cpu_fallback/simd/%
CORE_OBJECTS := $(call objects,$(filter-out $(PROGRAM_ONLY),$(wildcard \
                    kernels/*.c kernels/*/*.c cpu_fallback/*.c cpu_fallback/*/*.c boinc_glue/*/*.c app/*/*.c)))
PROGRAMS     :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

# A folder with needs of its own adds to CORE_OBJECTS and PROGRAMS in its rules.mk.
include $(wildcard kernels/rules.mk cpu_fallback/rules.mk templates/rules.mk app/*/rules.mk)

.PHONY: all clean
all: $(PROGRAMS)

$(CORE): $(CORE_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_RULES) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

clean:
	rm -rf $(BUILD)

include $(wildcard tests/rules.mk tests/*/rules.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
