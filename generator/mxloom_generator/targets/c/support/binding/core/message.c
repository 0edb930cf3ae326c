/* Error messages that are built before the runtime has started. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core.h"

void mxl_append(mxl_message *message, const char *format, ...)
{
    size_t used = strlen(message->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text + used, sizeof message->text - used, format, arguments);
    va_end(arguments);
}

/* The length of the well-formed UTF-8 sequence at `bytes`, or 0. */
static int sequence_length(const unsigned char *bytes)
{
    unsigned char lead = bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    unsigned char lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned char highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < lowest || bytes[1] > highest)
        return 0;
    int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (int i = 2; i < length; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

/* Paths may hold any bytes, but bindings decode strings strictly. */
void mxl_make_utf8(mxl_message *message)
{
    for (unsigned char *at = (unsigned char *)message->text; *at;) {
        int length = sequence_length(at);
        if (length)
            at += length;
        else
            *at++ = '?';
    }
}
