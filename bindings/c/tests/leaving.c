/* A program may fork and exit while its threads compute, and end some in its own exit handler. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static atomic_int products;
static atomic_bool stopped, never;
static pthread_t joined;

/* In float64, which OpenBLAS computes on threads of its own. */
static void multiply(void)
{
    mxl_frame frame = {0}, *f = &frame;
    mxl_NDArray x = mxl_nd_ones(MXL_LIST_OF(int, 300, 300), NULL, f);
    x = mxl_NDArray_astype(x, MXL_DTYPE_FLOAT64, NULL, f);
    CHECK(mxl_NDArray_to_scalar(mxl_nd_max(mxl_nd_dot(x, x, NULL, f), NULL, f), f) == 300);
    mxl_clear(f);
}

static void *multiply_until(void *flag)
{
    for (; !*(atomic_bool *)flag; products++)
        multiply();
    return NULL;
}

static void join_one(void)
{
    stopped = true;
    pthread_join(joined, NULL);
}

int main(void)
{
    setenv("OPENBLAS_NUM_THREADS", "2", 1);
    atexit(join_one);
    pthread_t abandoned;
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&abandoned, NULL, multiply_until, &never) == 0);
    CHECK(pthread_create(&joined, NULL, multiply_until, &stopped) == 0);
    while (products < 10)
        usleep(1000);
    for (int i = 0, status; i < 3; i++) {
        if (fork() == 0) {
            multiply();
            _exit(0);
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
}
