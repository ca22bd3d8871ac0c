# The BOINC app versions: one body, and a main for each back end.
WORKERS        := cpu opencl $(if $(HAVE_CUDA),cuda)
WORKER_OBJECTS := $(call objects,$(filter-out app/worker/main_%,$(wildcard \
                      app/worker/*.c boinc_glue/app/*.c boinc_glue/app/*.cpp)))

ifdef HAVE_BOINC
PROGRAMS += $(WORKERS:%=$(BUILD)/bin/kindred_%$(EXE))
endif

$(BUILD)/obj/boinc_glue/app/%.o: INCLUDES += $(BOINC_CPPFLAGS)

$(BUILD)/bin/kindred_%$(EXE): $(BUILD)/obj/app/worker/main_%.o $(WORKER_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(CXX) $(CFLAGS) $(LDFLAGS) $^ $(if $(filter cuda,$*),$(CUDA_LIBS)) $(BOINC_LIBS) $(LIBS) -o $@
