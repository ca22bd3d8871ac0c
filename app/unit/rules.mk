# xxHash is used as one header, compiled into hash.c. A copy lets a cross compiler see it without the host's others.
XXHASH_H ?= /usr/include/xxhash.h

$(BUILD)/gen/xxhash/xxhash.h: $(XXHASH_H)
	@mkdir -p $(@D)
	cp $< $@

$(call objects,app/unit/hash.c): $(BUILD)/gen/xxhash/xxhash.h
$(call objects,app/unit/hash.c): INCLUDES += -isystem $(BUILD)/gen/xxhash
