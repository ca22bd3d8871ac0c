/* An OpenCL layer that passes PoCL's CPU devices off as AMD GPUs, called "Disguised GPU 0", "Disguised GPU 1" and so
 * on, so that a real client assigns them to tasks. The loader takes it from the variable OPENCL_LAYERS. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum { MOST_DEVICES = 8 };

/* Set once, when the loader starts the layer. */
static const cl_icd_dispatch *beneath;
static cl_icd_dispatch own;

static cl_int answer(const void *value, size_t size, size_t room, void *into, size_t *size_out) {
    if (size_out) *size_out = size;
    if (into && room < size) return CL_INVALID_VALUE;
    if (into) memcpy(into, value, size);
    return CL_SUCCESS;
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                             cl_uint *count) {
    if (type & CL_DEVICE_TYPE_GPU) return beneath->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
    if (count) *count = 0;
    return CL_DEVICE_NOT_FOUND;
}

static unsigned position_of(cl_device_id device) {
    cl_platform_id platform = NULL;
    cl_device_id all[MOST_DEVICES] = {0};
    beneath->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    beneath->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, all, NULL);
    unsigned position = 0;
    while (position < MOST_DEVICES && all[position] != device) position++;
    return position;
}

static cl_int get_device_info(cl_device_id device, cl_device_info what, size_t room, void *into, size_t *size_out) {
    static const char VENDOR[] = "Advanced Micro Devices, Inc.";
    char name[32];
    switch (what) {
    case CL_DEVICE_TYPE:
        return answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type), room, into, size_out);
    case CL_DEVICE_VENDOR:
        return answer(VENDOR, sizeof VENDOR, room, into, size_out);
    case CL_DEVICE_VENDOR_ID:
        return answer(&(cl_uint){0x1002}, sizeof(cl_uint), room, into, size_out);
    /* PoCL runs a group's items one after another, so the groups that suit a GPU would make every start slow. */
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return answer(&(size_t){32}, sizeof(size_t), room, into, size_out);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer(&(cl_uint){1}, sizeof(cl_uint), room, into, size_out);
    case CL_DEVICE_NAME:
        snprintf(name, sizeof name, "Disguised GPU %u", position_of(device));
        return answer(name, strlen(name) + 1, room, into, size_out);
    default:
        return beneath->clGetDeviceInfo(device, what, room, into, size_out);
    }
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    return answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

/* The loader fills the entries that are left empty from the table beneath. */
EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                            const cl_icd_dispatch **layer_dispatch_ret) {
    beneath = target_dispatch;
    own.clGetDeviceIDs = get_device_ids;
    own.clGetDeviceInfo = get_device_info;
    cl_uint own_entries = sizeof own / sizeof own.clGetDeviceIDs;
    *num_entries_ret = num_entries < own_entries ? num_entries : own_entries;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
