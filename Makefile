# Kindred's build. `make help` lists the goals, and docs/building.md explains them.
# Sources are found by folder, so a new file needs no line here.

VERSION := 1.1.0
BUILD   ?= build
NVCC    ?= nvcc
CFLAGS  ?= -O2 -g

# No fused multiply-add: masking and statistics must round alike on every machine.
C_RULES  := -std=c11 -Wall -Wextra -Wconversion -ffp-contract=off -fvisibility=hidden -fPIC -pthread
INCLUDES := -I. -I$(BUILD)/gen -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DKINDRED_VERSION='"$(VERSION)"'

ifdef SANITIZE
override CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
ifdef WERROR
C_RULES += -Werror
endif

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

include .make/target.mk

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

# Everything but the programs' own folders goes into one archive, and each program takes what it uses.
CORE         := $(BUILD)/lib/libcore.a
PROGRAM_ONLY := app/cli/% app/compat/% app/worker/% boinc_glue/app/% kernels/cuda/% cpu_fallback/simd/%
CORE_OBJECTS := $(call objects,$(filter-out $(PROGRAM_ONLY) $(NOT_ON_TARGET),$(wildcard \
                    kernels/*.c kernels/*/*.c cpu_fallback/*.c cpu_fallback/*/*.c boinc_glue/*/*.c app/*/*.c)))
PROGRAMS     :=

# A folder with needs of its own adds to CORE_OBJECTS and PROGRAMS in its rules.mk.
include kernels/rules.mk cpu_fallback/rules.mk templates/rules.mk $(wildcard app/*/rules.mk)

.PHONY: all demo clean help FORCE
all: $(PROGRAMS) ## the programs and the library, in build/bin and build/lib

$(filter %.exe,$(PROGRAMS)): $(MANIFEST)

# The archive also goes stale when its list changes: a source was removed, or nvcc came or went.
MEMBERS := $(strip $(CORE_OBJECTS:$(BUILD)/%=%))
ifneq ($(MEMBERS),$(strip $(file <$(CORE).list)))
$(CORE): FORCE
endif
$(CORE): $(CORE_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $(CORE_OBJECTS)
	@echo $(MEMBERS) >$@.list

# The objects hold the version.
$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(C_RULES) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) $(patsubst -std=c11,-std=c++14,$(C_RULES)) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# What may install packages builds in a second make, which sees them. The extra job fills in for one that waits.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell expr $$(nproc) + 1))

demo: ## install what is missing, build, and run a small search as a BOINC task
	@.make/need build demo
	@$(MAKE) -s $(PARALLEL) all
	@BUILD="$(abspath $(BUILD))" tests/example/demo.sh

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## this list
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 14

include tests/rules.mk $(wildcard tests/*/rules.mk) $(addprefix .make/,cross.mk install.mk notices.mk lint.mk test.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
