# libkindred. Only the functions of kindred.h are exported; the number in its name changes if a caller could break.
LIBRARY_OBJECT := $(call objects,app/library/kindred.c)
LIBRARY_LINK    = $(CC) $(CFLAGS) $(LDFLAGS) -shared $(LIBRARY_OBJECT) $(CORE) $(CUDA_LIBS) $(filter-out $(ZLIB),$(LIBS))

ifdef WINDOWS
LIBRARY := $(BUILD)/bin/libkindred.dll
$(LIBRARY): $(LIBRARY_OBJECT) $(CORE)
	@mkdir -p $(@D)
	$(LIBRARY_LINK) -Wl,--out-implib,$(BUILD)/lib/libkindred.dll.a -o $@
else
LIBRARY := $(BUILD)/lib/libkindred.so
$(LIBRARY).1: $(LIBRARY_OBJECT) $(CORE) app/library/kindred.map
	$(LIBRARY_LINK) -Wl,-soname,$(@F),--version-script,app/library/kindred.map,-z,defs -o $@
$(LIBRARY): $(LIBRARY).1
	ln -sf $(<F) $@
endif

PROGRAMS += $(LIBRARY)

# The example sees the header as an installed one.
$(call objects,app/library/example/relatives.c): INCLUDES += -Iapp/library
