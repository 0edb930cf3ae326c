/* What the module, the thread pool and the kernels of each instruction set share. */
#ifndef KERNEL_CALL_H
#define KERNEL_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A kernel takes the struct that is generated for it from the spec, and checks nothing. */
typedef void Kernel(const void *args);

typedef struct {
    const char *name;
    Kernel *kernel;
} NamedKernel;

/* Each table ends with a null name, and all have the same names in the same order. */
extern const NamedKernel kernels_baseline[], kernels_avx2[], kernels_avx512[];

typedef void Task(const void *job, int64_t number);

/* Runs the tasks 0 to count - 1, on any threads in any order. Inside a task, it runs them in order. */
void run_tasks(Task *task, const void *job, int64_t count);
int thread_count(void);
void set_thread_count(int count);

/* Thread-local scratch memory, aligned to 64 bytes, that the next call for that slot reuses.
   Returns null if memory runs out, and the kernel's caller then gets a MemoryError. The last slot
   is for a call inside or around one that holds FOR_CALL. */
typedef enum { FOR_TASK, FOR_CALL, FOR_NESTED_CALL, SCRATCH_SLOTS } ScratchSlot;
float *scratch(ScratchSlot slot, int64_t floats);
bool take_memory_failure(void);

#endif
