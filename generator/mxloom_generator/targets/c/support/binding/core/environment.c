/* Finds the Python environment that this library is installed in, from the library's own path. */
#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core.h"

#define PYTHON "python" PYTHON_ABI_VERSION

/* From the package up to /usr, in /usr/local/lib/python3.X/dist-packages. */
enum { MAX_LEVELS_TO_PREFIX = 5 };

static mxl_file own_file;

/* The name that was given to the loader may be relative, and the host may change folder later. */
__attribute__((constructor)) static void remember_own_file(void)
{
    Dl_info info;
    if (!dladdr(&own_file, &info) || !realpath(info.dli_fname, own_file.text))
        own_file.text[0] = '\0';
}

/* The root is the empty path. */
mxl_file mxl_parent_of(mxl_file file)
{
    char *slash = strrchr(file.text, '/');
    *(slash ? slash : file.text) = '\0';
    return file;
}

mxl_file mxl_file_in(mxl_file folder, const char *name)
{
    size_t used = strlen(folder.text);
    snprintf(folder.text + used, sizeof folder.text - used, "/%s", name);
    return folder;
}

mxl_file mxl_own_folder(void)
{
    return mxl_parent_of(own_file);
}

static bool try_interpreter(mxl_file candidate, mxl_file *interpreter, mxl_message *tried)
{
    mxl_append(tried, "\n  %s", candidate.text);
    *interpreter = candidate;
    /* It is never run, and an archive or a package may have lost its permissions. */
    return access(candidate.text, F_OK) == 0;
}

/* A user's own site-packages has no interpreter above it. */
static bool find_on_path(mxl_file *interpreter, mxl_message *tried)
{
    for (const char *rest = getenv("PATH"); rest && *rest;) {
        size_t length = strcspn(rest, ":");
        mxl_file folder;
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)length, rest);
        if (*rest == '/' && try_interpreter(mxl_file_in(folder, PYTHON), interpreter, tried))
            return true;
        rest += length + (rest[length] == ':');
    }
    return false;
}

bool mxl_find_interpreter(mxl_file *interpreter, mxl_message *reason)
{
    mxl_message tried = {""};
    mxl_file prefix = mxl_own_folder();
    for (int level = 0; level < MAX_LEVELS_TO_PREFIX && prefix.text[0]; level++) {
        prefix = mxl_parent_of(prefix);
        if (try_interpreter(mxl_file_in(prefix, "bin/" PYTHON), interpreter, &tried))
            return true;
    }
    if (find_on_path(interpreter, &tried))
        return true;
    mxl_append(reason, "found no " PYTHON " for %s. Tried:%s", own_file.text, tried.text);
    return false;
}

/* The folder of the interpreter that a virtual environment was made from. */
static bool read_home(mxl_file prefix, mxl_file *home)
{
    FILE *settings = fopen(mxl_file_in(prefix, "pyvenv.cfg").text, "re");
    if (!settings)
        return false;
    bool found = false;
    char line[sizeof home->text];
    while (!found && fgets(line, sizeof line, settings)) {
        int start = 0;
        sscanf(line, " home = %n", &start);
        for (size_t end = strlen(line); end && isspace((unsigned char)line[end - 1]);)
            line[--end] = '\0';
        found = start && realpath(line + start, home->text);
    }
    fclose(settings);
    return found;
}

static bool load_from(mxl_file prefix, mxl_message *tried)
{
    static const char *const folders[] = {"lib", "lib64", "lib/" PYTHON_MULTIARCH};
    static const char *const names[] = {"lib" PYTHON ".so.1.0", "lib" PYTHON ".so"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        for (size_t j = 0; j < sizeof names / sizeof *names; j++) {
            mxl_file candidate = mxl_file_in(mxl_file_in(prefix, folders[i]), names[j]);
            /* Extension modules expect Python's symbols to be global. */
            if (dlopen(candidate.text, RTLD_NOW | RTLD_GLOBAL))
                return true;
            const char *why = dlerror();
            if (access(candidate.text, F_OK) == 0)
                mxl_append(tried, "\n  %s (%s)", candidate.text, why);
            else
                mxl_append(tried, "\n  %s", candidate.text);
        }
    }
    return false;
}

/* Load only the interpreter's own libpython: another build's may not match its modules. */
bool mxl_load_libpython(mxl_file interpreter, mxl_message *reason)
{
    mxl_message tried = {""};
    mxl_file real, home;
    if (!realpath(interpreter.text, real.text))
        real = interpreter;
    real = mxl_parent_of(real);
    if (load_from(mxl_parent_of(real), &tried))
        return true;
    if (read_home(mxl_parent_of(mxl_parent_of(interpreter)), &home) &&
        strcmp(home.text, real.text) != 0 && load_from(mxl_parent_of(home), &tried))
        return true;
    mxl_append(reason,
               "found no shared libpython for %s. Install it (conda's libpython, or Debian's lib" PYTHON "), or "
               "install mxloom in a Python that has one. Tried:%s",
               interpreter.text, tried.text);
    return false;
}
