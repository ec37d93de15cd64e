// A CUDA driver with two cards, which accepts every call and computes nothing.

#include <stdlib.h>
#include <string.h>

#define ACCEPTS(name) int name() { return 0; }
#define GIVES_A_HANDLE(name) int name(void **handle) { *handle = (void *)8; return 0; }

enum { PCI_BUS_ID = 33 };

int cuDriverGetVersion(int *version) { *version = 12000; return 0; }
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name) { strcpy(name, "Idle Card"); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == PCI_BUS_ID ? 0xf0 + device : 0;
    return 0;
}
int cuMemHostAlloc(void **memory, size_t bytes) { *memory = calloc(bytes, 1); return 0; }

GIVES_A_HANDLE(cuDevicePrimaryCtxRetain) GIVES_A_HANDLE(cuCtxGetCurrent) GIVES_A_HANDLE(cuStreamCreate)
GIVES_A_HANDLE(cuEventCreate) GIVES_A_HANDLE(cuModuleLoadData) GIVES_A_HANDLE(cuModuleGetFunction)
GIVES_A_HANDLE(cuMemAlloc_v2)

ACCEPTS(cuInit) ACCEPTS(cuCtxSetCurrent) ACCEPTS(cuCtxSynchronize) ACCEPTS(cuDevicePrimaryCtxRelease_v2)
ACCEPTS(cuCtxSetLimit) ACCEPTS(cuStreamWaitEvent) ACCEPTS(cuStreamSynchronize) ACCEPTS(cuStreamDestroy_v2)
ACCEPTS(cuEventRecord) ACCEPTS(cuEventQuery) ACCEPTS(cuEventSynchronize) ACCEPTS(cuEventDestroy_v2)
ACCEPTS(cuMemsetD8Async) ACCEPTS(cuMemcpyHtoDAsync_v2) ACCEPTS(cuMemcpyDtoHAsync_v2)
ACCEPTS(cuMemFree_v2) ACCEPTS(cuMemFreeHost) ACCEPTS(cuLaunchKernel) ACCEPTS(cuModuleUnload)
