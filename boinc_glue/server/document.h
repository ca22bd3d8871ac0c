/* Changing a project's XML files in place, so that all else in them stays as the operator wrote it.
 * A document is text with a NUL after it. Running out of memory sets its `failed`. */
#ifndef KINDRED_GLUE_DOCUMENT_H
#define KINDRED_GLUE_DOCUMENT_H

#include "boinc_glue/common/xml.h"

/* Puts `text` in place of `span`, which lies in the document. Spans of the document are stale afterwards. */
void document_replace(Bytes *document, XmlSpan span, const char *text);

/* Replaces the first `placeholder`, if there is one. */
void document_fill(Bytes *document, const char *placeholder, const char *text);

/* Adds whole lines at the end of the first `parent` element. False if there is none. */
bool document_append(Bytes *document, const char *parent, const char *lines);

/* Sets the text of the last `tag` element, which is added to `parent` if there is none. `text` is not escaped. */
bool document_set(Bytes *document, const char *parent, const char *tag, const char *text);

/* Finds the content of the `tag` element whose <name> is `name`. */
bool document_find_named(XmlSpan document, const char *tag, const char *name, XmlSpan *content);

/* Appends an element whole, as indented lines, given its content. */
void document_put_element(Bytes *document, const char *tag, XmlSpan content);

#endif
