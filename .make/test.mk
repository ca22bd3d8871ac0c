# `make test` is a list of jobs that make runs side by side; tests/run keeps their logs and the score.

BATS_FILES := $(wildcard $(patsubst %,tests/%/*.bats,boinc server cli gpu platform python))
ALL_JOBS    = $(BATS_FILES:tests/%.bats=%) $(UNIT_TESTS:$(BUILD)/tests/%=unit/%) python/api fuzz $(LINTS:%=lint/%)
JOBS        = $(if $(ONLY),$(filter $(ONLY) $(ONLY:%=%/%),$(ALL_JOBS)),$(ALL_JOBS))
UNKNOWN     = $(strip $(foreach name,$(ONLY),$(if $(filter $(name) $(name)/%,$(ALL_JOBS)),,$(name))))

# Jobs start in this order, once what they need is built. The first leaves the kernels that PoCL has compiled for later
# ones. Those of `boinc` mostly wait for a client, so others go between them and keep the cores busy.
spread = $(if $(1),$(wordlist 1,3,$(2)) $(firstword $(1)) $(call spread,$(wordlist 2,999,$(1)),$(wordlist 4,999,$(2))),$(2))
ORDER  = $(filter platform/pocl,$(JOBS)) $(call spread,$(filter boinc/%,$(JOBS)),$(filter-out platform/pocl boinc/%,$(JOBS)))

LOGS      := $(BUILD)/test-logs
SANITIZED := $(BUILD)/sanitize
sanitized := BUILD=$(SANITIZED) FATBIN=$(FATBIN) SANITIZE=1 CFLAGS='-O2 -g1'

.PHONY: test test-gpu test-programs bench bench-programs
test: ## install what is missing, then lint and test; ONLY=unit or ONLY=cli/search runs a part
	@$(if $(UNKNOWN),$(error no test is called $(UNKNOWN); there are $(ALL_JOBS)))
	@.make/need build $(if $(filter lint/%,$(JOBS)),lint)
	@rm -rf $(LOGS) && mkdir -p $(LOGS)
	@$(MAKE) -s -k $(PARALLEL) $(patsubst %,job/%,$(ORDER)) 2>$(LOGS)/make.txt || grep -v '^make' $(LOGS)/make.txt >&2 || true
	@tests/run total $(LOGS) $(JOBS)

test-gpu: ## the tests that need a real NVIDIA card
	@$(MAKE) test ONLY=gpu

test-programs: all $(TEST_PROGRAMS)

# What jobs wait for. The larger packages are installed while the other core builds.
step = tests/run step $(LOGS) $@
.PHONY: $(addprefix step/,packages cross-tools kernels plain sanitized unit programs wheel windows arm64)
step/packages:
	$(step) .make/need $(if $(filter-out gpu/%,$(JOBS)),test,gpu) $(filter fuzz,$(JOBS)) \
	    $(if $(filter python/% lint/python,$(JOBS)),python)
step/cross-tools: step/packages
	$(step) .make/need windows arm64 $(if $(filter platform/%,$(JOBS)),emulate)
step/kernels:
	+$(if $(HAVE_CUDA),$(step) $(MAKE) $(FATBIN))
step/plain: step/kernels
	+$(step) $(MAKE) all
step/programs: step/packages step/plain
	+$(step) $(MAKE) test-programs
step/wheel: step/packages step/plain
	+$(step) $(MAKE) python-site
step/sanitized: step/kernels
	+$(step) $(MAKE) $(sanitized) all
step/unit: step/packages step/sanitized
	+$(step) $(MAKE) $(sanitized) $(patsubst unit/%,$(SANITIZED)/tests/%,$(filter unit/%,$(JOBS)))
cross_step = $(step) $(MAKE) CFLAGS=-O2 WERROR=1 CROSS_GOAL=platform-programs $(@F)
step/windows: step/cross-tools | $(PORTABLE_HEADERS)
	+$(cross_step)
# Where apt could not supply zlib for arm64, nothing is built and the tests say so.
step/arm64: step/cross-tools | $(PORTABLE_HEADERS)
	+if echo 'int main(void) {}' | $(CC_ARM64) -x c - -lz -o $(LOGS)/links-zlib; then $(cross_step); fi

# A test that runs make runs one of its own, not a part of this one. Ctrl-C is tested, so it must reach
# programs even if this make was started in the background, where it is ignored.
job     = env --default-signal -u MAKEFLAGS -u MAKELEVEL -u MFLAGS tests/run test $(LOGS) $(@:job/%=%)
bats_on = BUILD="$(abspath $(1))" $(job) bats --tap --print-output-on-failure $(BATS_FLAGS) $(@:job/%=tests/%.bats)

job/unit/%: step/unit
	CK_TAP_LOG_FILE_NAME=- $(job) $(SANITIZED)/tests/$*
job/cli/%: step/packages step/sanitized
	$(call bats_on,$(SANITIZED))
job/%: step/programs
	$(call bats_on,$(BUILD))
job/python/api: step/wheel
	BUILD="$(abspath $(BUILD))" $(job) $(PYTEST) tests/python
job/python/package: step/wheel
	TEST_PYTHON=$(TEST_PYTHON) $(call bats_on,$(BUILD))
job/platform/windows: step/windows
job/platform/arm64: step/arm64
job/platform/linux: step/cross-tools
job/platform/dist: export TOOLCHAINS_FOLDER = $(abspath $(TOOLCHAINS))
step/windows $(addprefix job/lint/,warnings tidy tidy-cross): step/kernels
job/lint/tidy-cross: step/cross-tools
job/lint/warnings job/lint/tidy job/lint/python: step/packages
job/fuzz: step/packages
	+tests/run test $(LOGS) fuzz $(MAKE) fuzz-short
job/lint/%: FORCE
	+tests/run test $(LOGS) lint/$* $(MAKE) lint-$*

BENCHMARKS = $(if $(ONLY),$(ONLY:%=tests/bench/%.sh),$(wildcard tests/bench/*.sh))
bench-programs: all $(BENCH_PROGRAMS)
bench: ## install what is missing, then run the benchmarks, one at a time; ONLY=NAME runs tests/bench/NAME.sh
	@.make/need build bench
	@$(MAKE) -s $(PARALLEL) bench-programs
	@status=0; for script in $(BENCHMARKS); do \
	    echo "== $$script"; BUILD="$(abspath $(BUILD))" $$script || status=1; \
	done; exit $$status
