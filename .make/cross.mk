# Builds for other platforms. Each is this same Makefile with another compiler, in build/PLATFORM/ under BOINC's name
# for the platform. BOINC_WIN64 and its like name BOINC's libraries for it (see BOINC_PREFIX in target.mk).

CC_LINUX ?= $(CC)
CC_ARM64 ?= aarch64-linux-gnu-gcc
CC_WIN64 ?= x86_64-w64-mingw32-gcc-posix
CC_WIN32 ?= i686-w64-mingw32-gcc-posix

PLATFORM_LINUX := x86_64-pc-linux-gnu
PLATFORM_ARM64 := aarch64-unknown-linux-gnu
PLATFORM_WIN64 := windows_x86_64
PLATFORM_WIN32 := windows_intelx86

# CUDA has no 32-bit targets, and the arm64 build has no cudart to link.
OPTIONS_ARM64 := NVCC=
OPTIONS_WIN32 := NVCC=

# Headers that suit every platform but that a cross compiler does not see. Links to them keep the rest of /usr/include,
# which is for this machine alone, out of its sight.
PORTABLE_HEADERS := $(BUILD)/portable-headers
$(PORTABLE_HEADERS):
	@mkdir -p $@
	ln -sf /usr/include/xxhash.h /usr/include/CL $@/

# $(call cross,WIN64) is the variables of a make for that platform.
cross = BUILD=$(BUILD)/$(PLATFORM_$(1)) CROSS=$(1) CC='$(CC_$(1))' AR="$$($(CC_$(1)) -print-prog-name=ar)" \
        CPPFLAGS='-isystem $(PORTABLE_HEADERS)' BOINC_PREFIX=$(BOINC_$(1)) $(OPTIONS_$(1))

.PHONY: windows arm64 cross-ARM64 cross-WIN64 cross-WIN32
windows: cross-WIN64 cross-WIN32 ## Windows programs, 64 and 32 bit, in build/windows_x86_64 and build/windows_intelx86
arm64: cross-ARM64 ## Linux arm64 programs, in build/aarch64-unknown-linux-gnu

cross-ARM64 cross-WIN64 cross-WIN32: cross-%: | $(PORTABLE_HEADERS)
	$(MAKE) $(call cross,$*) all
	$(if $(BOINC_$*),,@echo "$(PLATFORM_$*): the workers were left out, as BOINC_$* does not name BOINC's libraries")
