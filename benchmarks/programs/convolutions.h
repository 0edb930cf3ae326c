/* A worker for `kernel_libraries.py`. Its arguments are a file of floats, the threads, the channels
   and the side of one square image, and then the filters, kernel, stride and groups of each layer.
   The file has the image and then each weight, in MXNet's layouts. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_LAYERS = 8, MOST_RESULTS = 2000 };

typedef struct {
    long channels, side, filters, kernel, stride, groups, steps;
    float *weight;
} Layer;

static void prepare(const Layer *layers, int count, const float *image, int threads);
static void run(void);
/* An element of the last output, by its position in MXNet's layout. */
static float result_at(const Layer *last, long position);

#define REQUIRE(test) ((test) ? (void)0 : (fprintf(stderr, "failed: %s\n", #test), exit(1)))

/* The libraries may read a vector past the end. */
static float *floats(long count)
{
    float *memory = aligned_alloc(64, ((size_t)count / 16 + 2) * 64);
    REQUIRE(memory);
    return memory;
}

static float *read_floats(FILE *file, long count)
{
    float *values = floats(count);
    REQUIRE(fread(values, sizeof *values, (size_t)count, file) == (size_t)count);
    return values;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    const int count = (argc - 5) / 4;
    REQUIRE(count > 0 && count <= MOST_LAYERS);
    FILE *file = fopen(argv[1], "rb");
    REQUIRE(file);
    long channels = atol(argv[3]), side = atol(argv[4]);
    const float *image = read_floats(file, channels * side * side);
    Layer layers[MOST_LAYERS];
    for (int at = 0; at < count; at++) {
        char **words = argv + 5 + 4 * at;
        Layer l = {channels, side, atol(words[0]), atol(words[1]), atol(words[2]), atol(words[3]), 0, NULL};
        l.weight = read_floats(file, l.filters * l.channels / l.groups * l.kernel * l.kernel);
        channels = l.filters, side = l.steps = (side - 1) / l.stride + 1;
        layers[at] = l;
    }
    prepare(layers, count, image, atoi(argv[2]));
    run();
    for (long at = 0; at < MOST_RESULTS && at < channels * side * side; at++)
        printf("%c%g", at ? ',' : '[', (double)result_at(&layers[count - 1], at));
    puts("]");
    for (long steps; !fflush(stdout) && scanf("%ld", &steps) == 1;) {
        const double start = seconds();
        for (long step = 0; step < steps; step++)
            run();
        printf("[%g, null]\n", (seconds() - start) / (double)steps);
    }
}
