# Builds for other platforms, and app versions for all. Each is this same Makefile with another compiler, in
# build/PLATFORM/ under BOINC's name for the platform. BOINC_WIN64 and its like become its BOINC_PREFIX (target.mk).

CC_LINUX ?= $(CC)
CC_ARM64 ?= aarch64-linux-gnu-gcc
CC_WIN64 ?= x86_64-w64-mingw32-gcc-posix
CC_WIN32 ?= i686-w64-mingw32-gcc-posix

PLATFORM_LINUX := $(subst x86_64-unknown,x86_64-pc,$(shell uname -m)-unknown-linux-gnu)
PLATFORM_ARM64 := aarch64-unknown-linux-gnu
PLATFORM_WIN64 := windows_x86_64
PLATFORM_WIN32 := windows_intelx86

# CUDA has no 32-bit targets, and the toolkit of this machine has no cudart for arm64.
NVCC_LINUX = $(NVCC)
NVCC_WIN64 = $(NVCC)

# Headers that suit every platform but that a cross compiler does not see. Links to them keep the rest of /usr/include,
# which is for this machine alone, out of its sight.
PORTABLE_HEADERS := $(BUILD)/portable-headers
$(PORTABLE_HEADERS):
	@mkdir -p $@
	ln -sf $(addprefix /usr/include/,xxhash.h zlib.h zconf.h CL) $@/

# $(call cross,WIN64) gives the variables of the make for that platform.
cross = BUILD=$(BUILD)/$(PLATFORM_$(1)) CROSS=$(1) CC='$(CC_$(1))' AR="$$($(CC_$(1)) -print-prog-name=ar)" \
        CPPFLAGS='-idirafter $(PORTABLE_HEADERS)' BOINC_PREFIX=$(BOINC_$(1)) NVCC='$(NVCC_$(1))' FATBIN=$(FATBIN) \
        $(if $(filter ARM64 WIN32,$(1)),--old-file=no-cuda)

.PHONY: windows arm64 dist empty-dist app-version
windows: cross-WIN64 cross-WIN32 ## Windows programs, in build/windows_x86_64/bin and build/windows_intelx86/bin
arm64: cross-ARM64 ## Linux arm64 programs, in build/aarch64-unknown-linux-gnu/bin

cross-%: toolchain-%
	$(MAKE) $(call cross,$*) $(or $(CROSS_GOAL),all)
	$(if $(BOINC_$*),,@echo "$(PLATFORM_$*): the workers were left out, as BOINC_$* does not name BOINC's libraries")

# Made here, so that two platforms do not make it at once.
cross-WIN64 dist-LINUX dist-WIN64: $(if $(HAVE_CUDA),$(FATBIN))

# Objects of two toolchains must not mix, so the platform's folder starts afresh when its toolchain changes.
toolchain-%: FORCE | $(PORTABLE_HEADERS)
	@command -v $(lastword $(CC_$*)) >/dev/null || \
	    { echo "$(lastword $(CC_$*)) is missing: \`.make/need windows arm64\` installs the cross compilers" >&2; exit 1; }
	@folder=$(BUILD)/$(PLATFORM_$*) tools='$(lastword $(CC_$*)) $(BOINC_$*) $(NVCC_$*)'; \
	echo "$$tools" | cmp -s - $$folder/toolchain || { rm -rf $$folder; mkdir $$folder; echo "$$tools" >$$folder/toolchain; }

# App versions: the workers of each platform for which BOINC's libraries are named, and always those of this one.
DIST := $(BUILD)/dist
dist: dist-LINUX dist-ARM64 dist-WIN64 dist-WIN32 ## app versions for `kindred deploy`, in build/dist/PLATFORM
	$(if $(BOINC_LINUX),,$(MAKE) app-version APP_VERSION=$(DIST)/$(PLATFORM_LINUX))

# What an earlier run built for a platform that is now left out must not be deployed with the rest.
empty-dist:
	rm -rf $(DIST)

dist-%: empty-dist
	$(if $(BOINC_$*),$(MAKE) toolchain-$*,@echo "$(PLATFORM_$*): $(or $(WITHOUT_BOINC_$*),left out), as BOINC_$* is not set")
	$(if $(BOINC_$*),$(MAKE) $(call cross,$*) ZLIB= app-version APP_VERSION=$(DIST)/$(PLATFORM_$*))
WITHOUT_BOINC_LINUX := built with this system's libraries, which suit no older Linux

# The rest is read by the make for one platform.
SHIPPED := $(filter $(BUILD)/bin/kindred_%,$(PROGRAMS))
GLIBC   := /(ld-linux[^/]*|libc|libm|libdl|librt|libpthread)\.so

ifneq ($(and $(WINDOWS),$(HAVE_CUDA)),)
CUDART_NAME := cudart64_$(shell expr $(CUDA_RELEASE) / 100).dll
CUDART_COPY := $(if $(CUDART_DLL),$(BUILD)/bin/$(notdir $(CUDART_DLL)))
all: $(CUDART_COPY) $(if $(CUDART_DLL),,no-cudart)
$(CUDART_COPY): $(CUDART_DLL)
	$(if $(filter $(CUDART_NAME),$(<F)),,$(error $(NVCC) needs $(CUDART_NAME), but CUDART_DLL is $<))
	install -D -m 644 $< $@
no-cudart: FORCE
	@echo "CUDA on Windows will not start until $(CUDART_NAME) is beside the programs: name it with CUDART_DLL"
ifndef CUDART_DLL
SHIPPED := $(filter-out %_cuda.exe,$(SHIPPED))
app-version: no-cudart
endif
endif

app-version: $(SHIPPED) $(CUDART_COPY)
	$(if $(SHIPPED),,$(error the workers need BOINC's libraries: install libboinc-app-dev or set BOINC_LINUX))
	rm -rf $(APP_VERSION) && mkdir -p $(APP_VERSION)
	install -s --strip-program="$$($(CC) -print-prog-name=strip)" $(SHIPPED) $(APP_VERSION)
	$(if $(CUDART_COPY),cp $(CUDART_COPY) $(APP_VERSION))
	$(if $(CROSS),,ldd $(SHIPPED) | awk '$$2 == "=>" { print $$3 }' | grep -Ev '$(GLIBC)' | sort -u | xargs -r cp -t $(APP_VERSION))
