#include "app/sequence/title.h"

#include "kernels/base/array.h"

#include <string.h>

static bool starts_with(const uint8_t *at, size_t left, const char *text) {
    return left >= strlen(text) && !memcmp(at, text, strlen(text));
}

/* The wide ones come with text pasted from web pages and word processors, and a byte-order mark can be anywhere once
 * files are joined. */
size_t blank_size(const uint8_t *at, size_t left) {
    if (!left) return 0;
    if (*at < 0x80) return *at == ' ' || *at == '\t' || *at == '\v' || *at == '\f';
    static const char *const WIDE[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x87", "\xe2\x80\x8b", "\xef\xbb\xbf"};
    for (size_t i = 0; i < COUNT_OF(WIDE); i++)
        if (starts_with(at, left, WIDE[i])) return strlen(WIDE[i]);
    return 0;
}

uint32_t title_id_length(const char *title, uint32_t title_length) {
    const uint8_t *text = (const uint8_t *)title;
    uint32_t length = 0;
    while (length < title_length && text[length] >= ' ' && !blank_size(text + length, title_length - length)) length++;
    return length;
}

/* At the ends of a title, a control character counts as a blank too. */
static size_t margin_size(const uint8_t *at, size_t left) {
    return left && *at < ' ' ? 1 : blank_size(at, left);
}

void title_trim(Bytes *text) {
    if (!text->size) return;
    const uint8_t *first = text->data, *end = first + text->size;
    for (size_t size; (size = margin_size(first, (size_t)(end - first)));) first += size;
    for (size_t size = 1; size <= LONGEST_BLANK && size <= (size_t)(end - first); size++) {
        if (margin_size(end - size, size) != size) continue;
        end -= size;
        size = 0;
    }
    text->size = (size_t)(end - first);
    memmove(text->data, first, text->size);
    text->data[text->size] = 0;
}
