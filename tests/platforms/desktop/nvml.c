// NVIDIA's management library, with readings from files in the folder $CARDS. `BUS.celsius` holds a number, and
// `BUS.loads` a line for each process, with its id and its percent.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7 };

typedef struct {
    unsigned pid;
    unsigned long long time;
    unsigned compute, memory, encoder, decoder;
} Sample;

static FILE *open_reading(const char *bus, const char *kind) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.%s", getenv("CARDS"), bus, kind);
    return fopen(path, "r");
}

int nvmlInit_v2(void) { return SUCCESS; }
int nvmlShutdown(void) { return SUCCESS; }

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus, char **card) {
    *card = strdup(bus);
    return SUCCESS;
}

int nvmlDeviceGetTemperature(const char *card, int sensor, unsigned *celsius) {
    FILE *file = open_reading(card, "celsius");
    if (!file) return NOT_SUPPORTED;
    int found = fscanf(file, "%u", celsius);
    fclose(file);
    return found == 1 ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetProcessUtilization(const char *card, Sample *samples, unsigned *count, unsigned long long since) {
    FILE *file = open_reading(card, "loads");
    if (!file) return NOT_FOUND;
    unsigned found = 0;
    for (Sample sample = {.time = since + 1}; fscanf(file, "%u %u", &sample.pid, &sample.compute) == 2; found++) {
        if (samples && found < *count) samples[found] = sample;
    }
    fclose(file);
    int fits = samples && found <= *count;
    *count = found;
    return found == 0 ? NOT_FOUND : fits ? SUCCESS : INSUFFICIENT_SIZE;
}
