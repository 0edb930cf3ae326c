/* Runs the kernel calls that come on standard input, and returns their arrays. A call is its
   kernel's number, two counts, its numbers, and then each array after its size in bytes. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel_call.h"

enum { MOST_WORDS = 34 };

static void receive(void *to, size_t size)
{
    if (fread(to, 1, size, stdin) != size)
        exit(0);
}

static size_t pages_for(size_t size)
{
    const size_t page = (size_t)getpagesize();
    return (size + page - 1) / page * page;
}

/* It ends at a page that cannot be touched. */
static char *fenced(size_t size)
{
    const size_t room = pages_for(size);
    char *memory = mmap(NULL, room + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + room, 1, PROT_NONE))
        abort();
    return memory + room - size;
}

int main(void)
{
    set_thread_count(3);
    for (;;) {
        struct { int64_t kernel, numbers, arrays; } head;
        char *words[MOST_WORDS] = {0};
        int64_t sizes[MOST_WORDS];
        receive(&head, sizeof head);
        receive(words, (size_t)head.numbers * sizeof *words);
        char **arrays = words + head.numbers;
        for (int at = 0; at < head.arrays; at++) {
            receive(&sizes[at], sizeof *sizes);
            if (sizes[at] >= 0)
                receive(arrays[at] = fenced((size_t)sizes[at]), (size_t)sizes[at]);
        }
        kernels_baseline[head.kernel].kernel(words);
        for (int at = 0; at < head.arrays; at++)
            if (arrays[at]) {
                const size_t size = (size_t)sizes[at];
                fwrite(arrays[at], 1, size, stdout);
                munmap(arrays[at] + size - pages_for(size), pages_for(size) + 1);
            }
        fflush(stdout);
    }
}
