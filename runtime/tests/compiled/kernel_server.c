/* Runs the kernel calls that come on standard input, and returns their arrays. A call is its
   kernel's number, two counts, its numbers, and then each array after its size in bytes. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kernel_call.h"

enum { MOST_WORDS = 46, MOST_BYTES = 64 << 20 };

static void receive(void *to, size_t size)
{
    if (fread(to, 1, size, stdin) != size)
        exit(0);
}

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "kernel_server: %s\n", otherwise);
        exit(1);
    }
}

/* The end of an array's room, before a page that cannot be touched. Rooms are reused, since qemu
   keeps a record of every page that was ever mapped. */
static char *new_fence(void)
{
    char *room = mmap(NULL, MOST_BYTES + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(room != MAP_FAILED && !mprotect(room + MOST_BYTES, 1, PROT_NONE), "out of memory");
    return room + MOST_BYTES;
}

int main(void)
{
    char *fences[MOST_WORDS] = {0};
    set_thread_count(3);
    for (;;) {
        struct { int64_t kernel, numbers, arrays; } head;
        char *words[MOST_WORDS] = {0};
        int64_t sizes[MOST_WORDS];
        receive(&head, sizeof head);
        require(head.numbers >= 0 && head.arrays >= 0 && head.numbers + head.arrays <= MOST_WORDS,
                "a call has too many arguments");
        receive(words, (size_t)head.numbers * sizeof *words);
        char **arrays = words + head.numbers;
        for (int at = 0; at < head.arrays; at++) {
            receive(&sizes[at], sizeof *sizes);
            if (sizes[at] < 0)
                continue;
            require(sizes[at] <= MOST_BYTES, "an array is too large");
            if (!fences[at])
                fences[at] = new_fence();
            receive(arrays[at] = fences[at] - sizes[at], (size_t)sizes[at]);
        }
        kernels_baseline[head.kernel].kernel(words);
        for (int at = 0; at < head.arrays; at++)
            if (arrays[at])
                fwrite(arrays[at], 1, (size_t)sizes[at], stdout);
        fflush(stdout);
    }
}
