<?xml version="1.0"?>
<!--
    Kindred's plan classes. `kindred deploy` installs a copy of each for every platform, with the platform after its
    name (kindred_cuda_linux), min_libc_version from a Linux worker, and the three CUDA minimums from the CUDA worker.

    The client reads a GPU class's name: "opencl" in it asks for OpenCL, else "cuda" for CUDA, else "ati" for CAL.
    So does the feeder, to learn which GPUs the project serves: by "cuda", "nvidia", "amd" and "intel_gpu".

    Units: compute capability 8.6 is 806, CUDA 12.4 is 12040, driver 550.54 is 55054, OpenCL 1.2 is 102.

    Speeds: a task counts one operation for five cells, about what makes a core's Whetstone figure its true speed.
    On that scale CUDA reaches about 1.6% of a card's peak FLOPS, and OpenCL a third of that. Volunteers' hosts
    correct these first guesses once they have returned a few results.
-->
<plan_classes>
    <plan_class>
        <name>kindred_cuda</name>
        <gpu_type>nvidia</gpu_type>
        <cuda/>
        <min_nvidia_compcap>500</min_nvidia_compcap>
        <min_cuda_version>12000</min_cuda_version>
        <min_driver_version>52560</min_driver_version>
        <min_gpu_ram_mb>900</min_gpu_ram_mb>
        <gpu_ram_used_mb>700</gpu_ram_used_mb>
        <gpu_peak_flops_scale>0.016</gpu_peak_flops_scale>
        <cpu_frac>0.001</cpu_frac>
        <avg_ncpus>0.05</avg_ncpus>
    </plan_class>
    <!-- The scheduler does not count a host's cards, so this class is installed only on request. -->
    <plan_class>
        <name>kindred_cuda_2gpu</name>
        <gpu_type>nvidia</gpu_type>
        <cuda/>
        <ngpus>2</ngpus>
        <min_nvidia_compcap>500</min_nvidia_compcap>
        <min_cuda_version>12000</min_cuda_version>
        <min_driver_version>52560</min_driver_version>
        <min_gpu_ram_mb>900</min_gpu_ram_mb>
        <gpu_ram_used_mb>700</gpu_ram_used_mb>
        <gpu_peak_flops_scale>0.016</gpu_peak_flops_scale>
        <cpu_frac>0.001</cpu_frac>
        <avg_ncpus>0.1</avg_ncpus>
    </plan_class>
    <plan_class>
        <name>kindred_opencl_nvidia</name>
        <gpu_type>nvidia</gpu_type>
        <opencl/>
        <min_opencl_version>102</min_opencl_version>
        <min_gpu_ram_mb>900</min_gpu_ram_mb>
        <gpu_ram_used_mb>700</gpu_ram_used_mb>
        <gpu_peak_flops_scale>0.005</gpu_peak_flops_scale>
        <cpu_frac>0.001</cpu_frac>
        <avg_ncpus>0.1</avg_ncpus>
    </plan_class>
    <plan_class>
        <name>kindred_opencl_amd</name>
        <gpu_type>amd</gpu_type>
        <opencl/>
        <min_opencl_version>102</min_opencl_version>
        <min_gpu_ram_mb>900</min_gpu_ram_mb>
        <gpu_ram_used_mb>700</gpu_ram_used_mb>
        <gpu_peak_flops_scale>0.005</gpu_peak_flops_scale>
        <cpu_frac>0.001</cpu_frac>
        <avg_ncpus>0.1</avg_ncpus>
    </plan_class>
    <plan_class>
        <name>kindred_opencl_intel_gpu</name>
        <gpu_type>intel</gpu_type>
        <opencl/>
        <min_opencl_version>102</min_opencl_version>
        <min_gpu_ram_mb>900</min_gpu_ram_mb>
        <gpu_ram_used_mb>700</gpu_ram_used_mb>
        <gpu_peak_flops_scale>0.005</gpu_peak_flops_scale>
        <cpu_frac>0.001</cpu_frac>
        <avg_ncpus>0.1</avg_ncpus>
    </plan_class>
    <plan_class>
        <name>kindred_mt</name>
        <min_ncpus>2</min_ncpus>
        <max_threads>16</max_threads>
        <nthreads_cmdline/>
        <projected_flops_scale>0.95</projected_flops_scale>
    </plan_class>
    <!-- The plain CPU version has no class, except on Linux: only a class can keep it from too old a glibc. -->
    <plan_class>
        <name>kindred_plain</name>
        <avg_ncpus>1</avg_ncpus>
    </plan_class>
</plan_classes>
