# These files travel inside the program, so that `kindred deploy` needs no checkout. Each becomes a C string's bytes.
EMBEDDED := $(patsubst %,$(BUILD)/gen/%.inc,plan_class/plan_class_spec.xml $(wildcard templates/*.xml templates/*.sh))

$(EMBEDDED): $(BUILD)/gen/%.inc: %
	@mkdir -p $(@D)
	{ od -An -v -tu1 $<; echo 0; } | sed 's/[0-9][0-9]*/&,/g' >$@

$(BUILD)/obj/app/server/templates.o: $(EMBEDDED)
