# HAVE_CUDA is "yes" where the CUDA back end is built; programs that use it link CUDA_LIBS.
HAVE_CUDA :=
CUDA_LIBS :=
CORE_OBJECTS += $(call objects,kernels/cuda/absent.c)
