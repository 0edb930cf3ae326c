/* Uses the whole predict API as MXNet's header declares it, and prints what it gets.
   Its arguments are a graph, its parameters, the input's name and the input's dimensions. */
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void *NDArrayHandle;
#include <mxnet/c_predict_api.h>

int MXNDArrayFree(NDArrayHandle array);

enum { CPU = 1, THREADS = 4, PASSES = 25 };

#define MUST(call) \
    do { \
        if (call) { \
            fprintf(stderr, "line %d: %s\n", __LINE__, MXGetLastError()); \
            exit(1); \
        } \
    } while (0)

static const char *input;
static uint32_t dims[8], offsets[2];

static char *contents(const char *path, int *size)
{
    FILE *file = fopen(path, "rb");
    MUST(!file || fseek(file, 0, SEEK_END));
    *size = (int)ftell(file);
    rewind(file);
    char *text = calloc((size_t)*size + 1, 1);
    MUST(fread(text, 1, (size_t)*size, file) != (size_t)*size);
    fclose(file);
    return text;
}

static uint32_t product(const uint32_t *shape, uint32_t rank)
{
    return rank ? shape[0] * product(shape + 1, rank - 1) : 1;
}

static void feed(PredictorHandle predictor, uint32_t phase)
{
    uint32_t size = product(dims, offsets[1]);
    float *values = malloc(size * sizeof *values);
    for (uint32_t at = 0; at < size; at++)
        values[at] = (float)((at * 7 + phase * 3) % 23) / 11 - 1;
    MUST(MXPredSetInput(predictor, input, values, size));
    free(values);
}

static float *fetch(PredictorHandle predictor, uint32_t *size)
{
    uint32_t *shape, rank;
    MUST(MXPredGetOutputShape(predictor, 0, &shape, &rank));
    *size = product(shape, rank);
    float *values = malloc(*size * sizeof *values);
    MUST(MXPredGetOutput(predictor, 0, values, *size));
    return values;
}

static float *predict(PredictorHandle predictor, uint32_t phase, uint32_t *size)
{
    feed(predictor, phase);
    MUST(MXPredForward(predictor));
    return fetch(predictor, size);
}

static void print(const char *label, const float *values, uint32_t size)
{
    printf("%s:", label);
    for (uint32_t at = 0; at < size; at++)
        printf(" %.9g", values[at]);
    puts("");
}

static void show(const char *label, PredictorHandle predictor)
{
    uint32_t size;
    float *values = predict(predictor, 0, &size);
    print(label, values, size);
    free(values);
}

static void count_output(const char *name, NDArrayHandle array, void *count)
{
    *(int *)count += strstr(name, "_output") != NULL;
    MUST(MXNDArrayFree(array));
}

typedef struct {
    PredictorHandle predictor;
    uint32_t phase, size;
    float *expected;
    int mismatches;
} job;

static void *work(void *argument)
{
    job *own = argument;
    char name[32];
    snprintf(name, sizeof name, "absent%u", own->phase);
    for (int pass = 0; pass < PASSES; pass++) {
        own->mismatches += MXPredSetInput(own->predictor, name, own->expected, 1) != -1;
        float *values = predict(own->predictor, own->phase, &own->size);
        own->mismatches += memcmp(values, own->expected, own->size * sizeof *values) != 0;
        own->mismatches += !strstr(MXGetLastError(), name);
        free(values);
    }
    return NULL;
}

/* MXNet's own predictors of this kind share their inputs, so only mxloom is asked for this. */
static void run_in_threads(const char *json, const char *params, int size)
{
    PredictorHandle predictors[THREADS];
    pthread_t threads[THREADS];
    job jobs[THREADS];
    MUST(MXPredCreateMultiThread(json, params, size, CPU, 0, 1, &input, offsets, dims, THREADS,
                                 predictors));
    for (uint32_t at = 0; at < THREADS; at++) {
        jobs[at] = (job){.predictor = predictors[at], .phase = at};
        jobs[at].expected = predict(predictors[0], at, &jobs[at].size);
    }
    for (int at = 0; at < THREADS; at++)
        MUST(pthread_create(&threads[at], NULL, work, &jobs[at]));
    for (int at = 0; at < THREADS; at++) {
        MUST(pthread_join(threads[at], NULL) || MXPredFree(predictors[at]));
        printf("mismatches in thread %d: %d\n", at, jobs[at].mismatches);
    }
}

int main(int argc, char **argv)
{
    int json_size, size, dtype = 0, outputs_seen = 0;
    const char *json = contents(argv[1], &json_size), *params = contents(argv[2], &size);
    input = argv[3];
    for (int at = 4; at < argc; at++)
        dims[offsets[1]++] = (uint32_t)atoi(argv[at]);

    PredictorHandle plain, other;
    MUST(MXPredCreate(json, params, size, CPU, 0, 1, &input, offsets, dims, &plain));
    show("plain", plain);
    MUST(MXPredGetOutputType(plain, 0, &dtype));
    printf("dtype: %d\n", dtype);
    if (getenv("ONLY_PLAIN"))
        return MXPredFree(plain);
    if (getenv("IN_THREADS"))
        run_in_threads(json, params, size);

    MUST(MXPredCreateEx(json, params, size, CPU, 0, 1, &input, offsets, dims, 1, &input, &dtype, &other));
    feed(other, 1);
    for (int step = 0, left = 1; left; step++)
        MUST(MXPredPartialForward(other, step, &left));
    uint32_t count, rank;
    const float *values = fetch(other, &count);
    print("in steps", values, count);
    MUST(MXPredSetMonitorCallback(other, count_output, &outputs_seen, false));
    show("monitored", other);
    printf("outputs seen: %d\n", outputs_seen > 2);
    MUST(MXPredFree(other));

    const char *inner = "hidden";
    MUST(MXPredCreatePartialOut(json, params, size, CPU, 0, 1, &input, offsets, dims, 1, &inner, &other));
    show("inner", other);
    MUST(MXPredFree(other));

    float one;
    printf("refusals: %d %d %d %d\n", MXPredSetInput(plain, input, &one, 1),
           MXPredGetOutput(plain, 9, &one, 1),
           MXPredCreate("{", params, size, CPU, 0, 1, &input, offsets, dims, &other),
           MXPredCreate(json, params, 20, CPU, 0, 1, &input, offsets, dims, &other));

    dims[0] += 2;
    MUST(MXPredReshape(1, &input, offsets, dims, plain, &other));
    MUST(MXPredFree(plain));
    show("reshaped", other);
    MUST(MXPredFree(other));

    NDListHandle list;
    const char *names[64];
    const float *data[64];
    const uint32_t *shape;
    uint32_t sizes[64];
    MUST(MXNDListCreate(params, size, &list, &count));
    for (uint32_t at = 0; at < count; at++) {
        MUST(MXNDListGet(list, at, &names[at], &data[at], &shape, &rank));
        sizes[at] = product(shape, rank);
    }
    for (uint32_t at = 0; at < count; at++)
        print(names[at], data[at], sizes[at]);
    return MXNDListFree(list);
}
