# While kernels/opencl has no code, a back end that is never there stands in its place so that the programs link.
ifeq ($(wildcard kernels/opencl/*.c),)
CORE_OBJECTS += $(BUILD)/obj/no_opencl.o
$(BUILD)/obj/no_opencl.o: kernels/cuda/absent.c
	@mkdir -p $(@D)
	$(CC) $(C_RULES) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -Dcuda_backend=opencl_backend -MMD -MP -c $< -o $@
endif
