# While kernels/opencl has no code, the CUDA back end stands in its place so that the programs link.
$(call objects,app/engine/devices.c): $(wildcard kernels/opencl/*.c)
$(call objects,app/engine/devices.c): INCLUDES += $(if $(wildcard kernels/opencl/*.c),,-Dopencl_backend=cuda_backend)
