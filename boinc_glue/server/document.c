#include "boinc_glue/server/document.h"

#include <string.h>

void document_replace(Bytes *document, XmlSpan span, const char *text) {
    const char *start = (const char *)document->data;
    Bytes changed = {.failed = document->failed};
    bytes_printf(&changed, "%.*s%s%s", (int)(span.at - start), start, text, span.at + span.size);
    if (changed.failed) {
        bytes_free(&changed);
        document->failed = true;
        return;
    }
    bytes_free(document);
    *document = changed;
}

void document_fill(Bytes *document, const char *placeholder, const char *text) {
    const char *at = document->size ? strstr((const char *)document->data, placeholder) : NULL;
    if (at) document_replace(document, (XmlSpan){at, strlen(placeholder)}, text);
}

bool document_append(Bytes *document, const char *parent, const char *lines) {
    XmlSpan rest = xml_span(document), content;
    if (!xml_next(&rest, parent, &content)) return false;
    const char *end = content.at + content.size;
    while (end > content.at && (end[-1] == ' ' || end[-1] == '\t')) end--;
    Bytes text = {0};
    bytes_printf(&text, "%s%s", end[-1] == '\n' ? "" : "\n", lines);
    document->failed |= text.failed;
    if (!text.failed) document_replace(document, (XmlSpan){end, 0}, (const char *)text.data);
    bytes_free(&text);
    return true;
}

bool document_set(Bytes *document, const char *parent, const char *tag, const char *text) {
    XmlSpan old;
    char line[512];
    bool known = xml_last(xml_span(document), tag, &old);
    snprintf(line, sizeof line, known ? "<%s>%s</%s>" : "        <%s>%s</%s>\n", tag, text, tag);
    if (known) document_replace(document, old, line);
    return known || document_append(document, parent, line);
}

bool document_find_named(XmlSpan document, const char *tag, const char *name, XmlSpan *content) {
    char text[256];
    while (xml_next(&document, tag, content))
        if (xml_text(*content, "name", text, sizeof text) && strcmp(text, name) == 0) return true;
    return false;
}

void document_put_element(Bytes *document, const char *tag, XmlSpan content) {
    bytes_printf(document, "    <%s>%.*s</%s>\n", tag, (int)content.size, content.at, tag);
}
