/* Threads may race to start the library, and it leaves the host's process as it was. */
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { THREADS = 4 };

static void *compute(void *unused)
{
    for (int i = 0; i < 200; i++) {
        mxl_frame frame = {0};
        double square = mxl_NDArray_to_scalar(mxl_nd_square(scalar(i, &frame), NULL, &frame), &frame);
        CHECK_OK(&frame);
        CHECK(square == i * i);
        mxl_clear(&frame);
    }
    return unused;
}

int main(void)
{
    const int signals[] = {SIGINT, SIGPIPE, SIGXFSZ};
    for (int i = 0; i < 3; i++)
        signal(signals[i], SIG_DFL);
    setenv("PYTHONHOME", "/no/such/home", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    CHECK(chdir("/") == 0);

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, compute, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    compute(NULL);

    for (int i = 0; i < 3; i++)
        CHECK(signal(signals[i], SIG_DFL) == SIG_DFL);
    CHECK(strcmp(setlocale(LC_ALL, NULL), "C") == 0);

    int status;
    if (fork() == 0) {
        compute(NULL);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}
