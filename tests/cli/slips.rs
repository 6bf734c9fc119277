//! Warnings about slips in a property, and their absence where there is none.

use crate::Folder;

#[test]
fn an_action_that_nearly_matches_gets_a_suggestion() {
    let folder = Folder::new();
    for (action, advice) in [
        ("cofee", "the model has `coffee`"),
        (r#""cofee""#, "the model has `coffee`"),
        ("JAM", "upper and lower case"),
        ("'COIN .*'", "upper and lower case"),
        (r#""coin""#, "write `{ coin ... }`"),
        ("coin", "it has one offer"),
        ("'coin'", "the whole label"),
        (r#""coin!2""#, "blanks count"),
        ("{ tea ?any }", "it has no offers"),
        ("{ coin ?paid:bool }", "is of type nat"),
        (r#"{ coin !"2" }"#, "is of type nat"),
    ] {
        let formula = format!("[ true* . {action} ] false");
        folder.check("machine.aut", &formula).exits(0).says("warning[unmatched-action]").says(advice);
        folder.check("machine.aut --deny-warnings", &formula).exits(2);
    }
}

#[test]
fn an_action_that_the_model_rightly_lacks_is_no_slip() {
    let folder = Folder::new();
    for action in
        ["ERROR", "{ coin !3 }", r#""coin !3""#, "{ coin ?n:nat where n > 5 }", "unjam", "'ERR.*'", "tau"]
    {
        folder.check("machine.aut", &format!("[ true* . {action} ] false")).exits(0).says_nothing();
    }
}

#[test]
fn a_search_that_stopped_early_has_not_seen_every_label() {
    let folder = Folder::new();
    folder.write("part.aut", "des (0, 3, 4)\n(0, send, 1)\n(1, wait, 2)\n(2, sent, 3)\n");
    folder.write("whole.exp", "\"part.aut\" ||| \"part.aut\"");
    for model in ["part.aut", "whole.exp"] {
        folder.check(model, "[ sent ] false").exits(0).says_nothing();
        folder.check(model, "[ sedn ] false").exits(0).says("the model has `send`");
    }
}

#[test]
fn a_trigger_that_never_occurs_is_named() {
    let folder = Folder::new();
    for (formula, column) in [
        ("[ true* . { coin !3 } ] < tea > true", 3),
        ("[ true* ] (< tea . tea > true implies < kick > true)", 12),
        ("< true* . tea > true and [ true* . jam . tea ] < kick > true", 28),
        ("nu X . ([ true ] X and [ tea . jam ] < kick > true)", 26),
        ("forall n:nat among { 5 ... 6 } . [ { coin !n } ] [ tea ] < kick > true", 36),
    ] {
        let run = folder.check("machine.aut", formula).exits(0).says(&format!("-e:1:{column}\n"));
        assert_eq!(run.err.matches("warning[absent-trigger]").count(), 1, "{formula}: {}", run.err);
    }
}

#[test]
fn a_trigger_that_occurs_or_does_not_matter_is_not() {
    let folder = Folder::new();
    for formula in [
        "[ true* . kick ] < jam > true",
        "[ true* ] [ ERROR ] false",
        "forall n:nat among { 0 ... 2 } . [ { coin !n } ] < tea > true",
        "< { coin !2 } > true or [ ERROR ] < tea > true",
        "nu X . [ ERROR ] X",
    ] {
        folder.check("machine.aut", formula).exits(0).says_nothing();
    }
    folder.check("machine.aut", "[ ERROR ] < tea > true and < jam > true").exits(1).says_nothing();
}

#[test]
fn a_loop_that_can_be_empty_is_named() {
    Folder::new().check("machine.aut", "< tea* > @").exits(0).says("warning[empty-loop]");
}
