/* Reads the switches in a mutated copy of the Perl binding's native part. */
#pragma once

#pragma GCC diagnostic ignored "-Wsign-compare"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline int mutant_is_on(int number) {
    static volatile unsigned char *switches;
    if (!switches) {
        int file = open(getenv("MXLOOM_MUTANT_SWITCHES"), O_RDWR);
        switches = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
    switches[2 * number + 1] = 1;
    return switches[2 * number];
}
