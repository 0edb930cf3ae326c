/* The thread pool. The caller works too, and never waits for a worker that has not started. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "kernel_call.h"

enum { MOST_THREADS = 256, SPIN_NANOSECONDS = 1000000 };

typedef struct {
    _Alignas(64) atomic_llong next;
    int64_t end;
} Share;

static struct {
    pthread_mutex_t owner, sleep;
    pthread_cond_t woken;
    int wanted, started;
    Task *task;
    const void *job;
    _Alignas(64) atomic_uint generation;
    atomic_bool open, failed;
    atomic_int inside, sleepers;
    Share shares[MOST_THREADS];
} pool = {.owner = PTHREAD_MUTEX_INITIALIZER,
          .sleep = PTHREAD_MUTEX_INITIALIZER,
          .woken = PTHREAD_COND_INITIALIZER,
          .wanted = 1};

static _Thread_local bool in_task, memory_failed;
static _Thread_local struct {
    float *memory;
    int64_t floats;
} buffers[SCRATCH_SLOTS];
static pthread_key_t buffer_keys[SCRATCH_SLOTS];

float *scratch(ScratchSlot slot, int64_t floats)
{
    if (floats > buffers[slot].floats) {
        free(buffers[slot].memory);
        buffers[slot].memory = aligned_alloc(64, ((size_t)floats + 15) / 16 * 64);
        buffers[slot].floats = buffers[slot].memory ? floats : 0;
        pthread_setspecific(buffer_keys[slot], buffers[slot].memory);
        memory_failed |= !buffers[slot].memory;
    }
    return buffers[slot].memory;
}

bool take_memory_failure(void)
{
    bool failed = memory_failed;
    memory_failed = false;
    return failed;
}

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A thread begins with its own share, whose data its cache is likely to hold from the last job. */
static void work(int thread)
{
    in_task = true;
    for (int turn = 0; turn < pool.wanted; turn++) {
        Share *share = &pool.shares[(thread + turn) % pool.wanted];
        for (int64_t number; (number = share->next++) < share->end;)
            pool.task(pool.job, number);
    }
    in_task = false;
}

static void await_job(unsigned seen)
{
    for (int64_t start = nanoseconds(); nanoseconds() - start < SPIN_NANOSECONDS; sched_yield())
        for (int turn = 0; turn < 64; turn++, relax())
            if (pool.generation != seen)
                return;
    pthread_mutex_lock(&pool.sleep);
    pool.sleepers++;
    while (pool.generation == seen)
        pthread_cond_wait(&pool.woken, &pool.sleep);
    pool.sleepers--;
    pthread_mutex_unlock(&pool.sleep);
}

static void *serve(void *number)
{
    for (;;) {
        unsigned seen = pool.generation;
        pool.inside++;
        if (pool.open) {
            work((int)(intptr_t)number);
            if (take_memory_failure())
                pool.failed = true;
        }
        pool.inside--;
        await_job(seen);
    }
    return NULL;
}

/* Workers block signals, which the host handles. If one fails to start, the others do its share. */
static void start_workers(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool.started + 1 < pool.wanted) {
        pthread_t thread;
        if (!pthread_create(&thread, NULL, serve, (void *)(intptr_t)++pool.started))
            pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void run_tasks(Task *task, const void *job, int64_t count)
{
    /* While one host thread uses the pool, other host threads run their tasks serially. */
    if (count < 2 || pool.wanted < 2 || in_task || pthread_mutex_trylock(&pool.owner)) {
        for (int64_t number = 0; number < count; number++)
            task(job, number);
        return;
    }
    if (pool.started + 1 < pool.wanted)
        start_workers();
    pool.task = task;
    pool.job = job;
    for (int thread = 0; thread < pool.wanted; thread++) {
        pool.shares[thread].next = count * thread / pool.wanted;
        pool.shares[thread].end = count * (thread + 1) / pool.wanted;
    }
    pool.open = true;
    pool.generation++;
    if (pool.sleepers) {
        pthread_mutex_lock(&pool.sleep);
        pthread_cond_broadcast(&pool.woken);
        pthread_mutex_unlock(&pool.sleep);
    }
    work(0);
    pool.open = false;
    for (unsigned turn = 1; pool.inside; turn++)
        turn % 1024 ? relax() : (void)sched_yield();
    memory_failed |= atomic_exchange(&pool.failed, false);
    pthread_mutex_unlock(&pool.owner);
}

int thread_count(void)
{
    return pool.wanted;
}

/* A forked child has none of the workers, and starts its own. */
static void forget_workers(void)
{
    pthread_mutex_init(&pool.owner, NULL);
    pthread_mutex_init(&pool.sleep, NULL);
    pthread_cond_init(&pool.woken, NULL);
    pool.started = 0;
    pool.open = pool.failed = false;
    pool.inside = pool.sleepers = 0;
}

void set_thread_count(int count)
{
    pool.wanted = count < 1 ? 1 : count > MOST_THREADS ? MOST_THREADS : count;
}

__attribute__((constructor)) static void prepare(void)
{
    for (int slot = 0; slot < SCRATCH_SLOTS; slot++)
        pthread_key_create(&buffer_keys[slot], free);
    pthread_atfork(NULL, NULL, forget_workers);
}
