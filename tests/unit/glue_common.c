/* Running programs and reading and writing BOINC's XML. */
#include "boinc_glue/common/process.h"
#include "boinc_glue/common/xml.h"
#include "kernels/base/clock.h"
#include "tests/support/suite.h"

#include <signal.h>

#define INVOKE(...) (&(Invocation){.arguments = (const char *const[]){__VA_ARGS__, NULL}})

static XmlSpan span_of(const char *text) {
    return (XmlSpan){text, strlen(text)};
}

START_TEST(arguments_reach_the_program_untouched) {
    Error error;
    Bytes output = {0};
    int status;
    ASSERT_OK(process_run(INVOKE("printf", "[%s]", "a b", "$HOME;*"), NULL, &output, &status, &error));
    ck_assert_str_eq((char *)output.data, "[a b][$HOME;*]");
    ck_assert_int_eq(status, 0);
    bytes_free(&output);
}

START_TEST(more_input_and_output_than_a_pipe_holds) {
    Error error;
    Bytes input = {0}, output = {0};
    int status;
    for (int i = 0; i < 100000; i++) bytes_printf(&input, "line %d\n", i);
    ASSERT_OK(process_run(INVOKE("cat"), &input, &output, &status, &error));
    ck_assert(!strcmp((char *)output.data, (char *)input.data));
    bytes_free(&input);
    bytes_free(&output);
}

START_TEST(a_failing_program_gives_its_status_and_words) {
    Error error;
    Bytes output = {0};
    int status;
    Invocation *invocation = INVOKE("sh", "-c", "pwd >&2; exit 7");
    invocation->folder = "/";
    ASSERT_OK(process_run(invocation, NULL, &output, &status, &error));
    ck_assert_int_eq(status, 7);
    ck_assert_str_eq((char *)output.data, "/\n");
    ASSERT_FAILS(process_run(INVOKE("./no such program"), NULL, &output, &status, &error), ERROR_SYSTEM,
                 "cannot run ./no such program: No such file");
    bytes_free(&output);
}

START_TEST(stopping_asks_first_and_then_kills) {
    Error error;
    Process process;
    Path log = test_path("log");
    ASSERT_OK(process_start(&process, INVOKE("sleep", "100"), log.text, &error));
    ck_assert(process_is_running(&process));
    process_stop(&process, 30);
    ck_assert_int_eq(process.status, 128 + SIGTERM);

    ASSERT_OK(process_start(&process, INVOKE("sh", "-c", "trap '' TERM; echo deaf; sleep 100"), log.text, &error));
    for (uint64_t size = 0; !size; clock_sleep(0.01)) ASSERT_OK(file_size(log.text, &size, &error));
    process_stop(&process, 0.05);
    ck_assert(!process_is_running(&process));
    ck_assert_int_eq(process.status, 128 + SIGKILL);
}

START_TEST(text_survives_writing_and_reading) {
    const char *awkward = "</name> & \"caf\xc3\xa9\"\n&amp; 100%";
    Bytes xml = {0};
    char text[100];
    xml_put_element(&xml, "name", "%s", awkward);
    ck_assert_str_eq((char *)xml.data, "<name>&lt;/name&gt; &amp; &quot;caf\xc3\xa9&quot;&#10;&amp;amp; 100%</name>\n");
    ck_assert(xml_text(xml_span(&xml), "name", text, sizeof text));
    ck_assert_str_eq(text, awkward);
    ck_assert(xml_text(xml_span(&xml), "name", text, 4));
    ck_assert_str_eq(text, "</n");
    bytes_free(&xml);
}

START_TEST(elements_are_found_outside_comments_and_cdata) {
    XmlSpan rest = span_of("<!-- <r>0</r> --><rr>9</rr><r><log>\n<![CDATA[\n</r><n>5</n>\n]]>\n</log><n> 1.5 </n></r>"
                           "<r><n>x</n></r><r>unclosed");
    XmlSpan content;
    char text[100];
    ck_assert(xml_next(&rest, "r", &content));
    ck_assert(xml_number(content, "n", -1) == 1.5);
    ck_assert(xml_text(content, "log", text, sizeof text));
    ck_assert_str_eq(text, "</r><n>5</n>");
    ck_assert(xml_next(&rest, "r", &content));
    ck_assert(xml_number(content, "n", -1) == -1);
    ck_assert(!xml_text(content, "log", text, sizeof text) && !*text);
    ck_assert(!xml_next(&rest, "r", &content));
}

START_TEST(an_option_is_its_last_element_in_either_form) {
    ck_assert(xml_option(span_of("<o/>"), "o") && xml_option(span_of("<o />"), "o"));
    ck_assert(xml_option(span_of("<o>0</o><o/>"), "o") && xml_option(span_of("<o>0</o><o>\n2\n</o>"), "o"));
    ck_assert(!xml_option(span_of("<o/><o>0</o>"), "o") && !xml_option(span_of("<o></o>"), "o"));
    ck_assert(!xml_option(span_of("<!-- <o/> --><oo/>"), "o"));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_option_is_its_last_element_in_either_form);
    tcase_add_test(tests, arguments_reach_the_program_untouched);
    tcase_add_test(tests, more_input_and_output_than_a_pipe_holds);
    tcase_add_test(tests, a_failing_program_gives_its_status_and_words);
    tcase_add_test(tests, stopping_asks_first_and_then_kills);
    tcase_add_test(tests, text_survives_writing_and_reading);
    tcase_add_test(tests, elements_are_found_outside_comments_and_cdata);
}
