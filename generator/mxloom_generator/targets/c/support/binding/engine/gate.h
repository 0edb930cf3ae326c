/* Lets a thread that forks or exits wait until no other thread is active in the runtime, and blocks
   new calls meanwhile. OpenBLAS hangs on a fork or an exit during a matrix multiplication, and a
   child would inherit locks that no thread can release. A thread is not active while it runs a
   callback. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_TO_WAIT_AT_EXIT = 2, IDLE_SECONDS_BEFORE_FORK = 5 };

static struct {
    atomic_int working, closers;
    pthread_key_t at_thread_end;
    int exit_status;
} gate;

static _Thread_local struct {
    bool works, is_known;
    int closes;
} this_thread;

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void wait_until_open(void)
{
    /* Python's own binding calls with the GIL, which the thread that closes the gate needs. */
    PyThreadState *saved = Py_IsInitialized() && PyGILState_Check() ? PyEval_SaveThread() : NULL;
    while (gate.closers)
        nap();
    if (saved)
        PyEval_RestoreThread(saved);
}

/* Returns whether the thread was active before. */
static bool set_working(bool works)
{
    if (works == this_thread.works)
        return works;
    if (!this_thread.is_known)
        this_thread.is_known = !pthread_setspecific(gate.at_thread_end, &gate);
    gate.working += works ? 1 : -1;
    while (works && gate.closers && !this_thread.closes) {
        gate.working--;
        wait_until_open();
        gate.working++;
    }
    this_thread.works = works;
    return !works;
}

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Whether the other threads stopped in time. The caller must not hold the GIL. */
static bool others_stop_within(double seconds)
{
    double deadline = seconds_of(CLOCK_MONOTONIC) + seconds;
    while (gate.working && seconds_of(CLOCK_MONOTONIC) < deadline)
        nap();
    return !gate.working;
}

static bool close_gate(void)
{
    this_thread.closes++;
    gate.closers++;
    return set_working(false);
}

/* Waits for as long as the process uses the CPU. A blocked thread is not in a matrix
   multiplication, and may be waiting for a thread that the gate blocks. */
static void mxl_close_gate_for_fork(void)
{
    bool worked = close_gate();
    double used = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    while (!others_stop_within(IDLE_SECONDS_BEFORE_FORK)) {
        double before = used;
        used = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
        if (used - before < IDLE_SECONDS_BEFORE_FORK * 0.1)
            break;
    }
    set_working(worked);
}

/* Whether the others stopped in time. The gate is closed in either case. */
static int32_t mxl_close_gate_within(double seconds)
{
    bool worked = close_gate(), stopped = others_stop_within(seconds);
    set_working(worked);
    return stopped;
}

/* Calls that are still running must be waited for, or OpenBLAS's destructor would hang. Returns
   whether this thread was active, as when a signal ends the program. */
static bool close_gate_for_exit(void)
{
    bool worked = close_gate();
    if (!others_stop_within(SECONDS_TO_WAIT_AT_EXIT)) {
        fflush(NULL);
        _exit(gate.exit_status);
    }
    return worked;
}

static void note_exit_status(int status, void *Py_UNUSED(argument))
{
    gate.exit_status = status;
}

static void mxl_open_gate(int32_t is_child)
{
    this_thread.closes--;
    gate.closers--;
    if (is_child) {
        gate.closers = this_thread.closes;
        gate.working = this_thread.works;
    }
}

/* A Python that shuts down ends its daemon threads in the middle of their calls. */
static void end_work(void *Py_UNUSED(key))
{
    set_working(false);
}

static void prepare_gate(void)
{
    pthread_key_create(&gate.at_thread_end, end_work);
    on_exit(note_exit_status, NULL);
}
