//! Traces as models.

use evaluator::Lts;

use crate::{assert_refused, assert_steps, read};

#[test]
fn traces_share_only_the_initial_state() {
    let text = "\"a\"\r\n  \"SAY !\"|\"\"\n<deadlock>\n[]\n\"a\"\n[]\n";
    assert_steps(read("t.seq", text), &[(0, "a", 1), (0, "a", 3), (1, "SAY !\"|\"", 2)]);
    assert_eq!(read("t.seq", "").unwrap().state_count(), Some(1));
}

#[test]
fn the_output_of_a_tool_reads_back() {
    let text =
        "FALSE\n\u{1}<initial state>\n\"not this\"\u{2}\n\"a\" \u{1}note\u{2}\n\n\"b\"\n<goal state>\n";
    assert_steps(read("t.seq", text), &[(0, "a", 1), (1, "b", 2)]);
}

#[test]
fn steps_are_not_lost_as_comments_in_silence() {
    assert_steps(
        read("t.seq", "\u{feff}\"a\"\n\u{feff}\"b\"\n\u{a0}\"c\"\n\u{200b}\u{200e}\"d\"\u{2060}\n"),
        &[(0, "a", 1), (1, "b", 2), (2, "c", 3), (3, "d", 4)],
    );
    for (text, warnings) in
        [("", 1), ("\nput\nget\n", 1), ("“put”\n", 1), ("put\n\"get\"\n", 0), ("\n<deadlock>\n", 0)]
    {
        assert_eq!(read("t.seq", text).unwrap().warnings().len(), warnings, "{text}");
    }
}

#[test]
fn what_is_no_trace_is_refused() {
    for pattern in ["<any>", "[G.*]", "~\"a\"", "\"a\"*", "\"a\" | \"b\"", "(\"a\")", "\"a"] {
        assert_refused(read("t.seq", format!("\"a\"\n{pattern}\n")), 2, "full SEQ format");
    }
    assert_refused(read("t.seq", "<deadlock>\n\"a\"\n"), 2, "follows `<deadlock>`");
    assert_refused(read("t.seq", "\"a\"\n\u{1}\n\"b\"\n"), 2, "never closed");
    assert_refused(read("t.seq", "\"a\"\r\"b\"\r"), 1, "carriage return");
    assert_refused(read("t.seq", "des (0, 0, 1)\n"), 1, ".aut");
}
