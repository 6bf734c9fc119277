//! Hide and rename files.

use std::path::Path;

use evaluator::lts::{Mode, Relabelling};
use evaluator::{Explicit, Lts, ReadOptions, Result};

use crate::{assert_refused, loops, steps};

fn rules(read: fn(&Path, Mode) -> Result<Relabelling>, text: &str, mode: Mode) -> Result<Relabelling> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read(file.path(), mode)
}

fn hide(text: &str, mode: Mode) -> Result<Relabelling> {
    rules(Relabelling::read_hide, text, mode)
}

fn rename(text: &str, mode: Mode) -> Result<Relabelling> {
    rules(Relabelling::read_rename, text, mode)
}

fn relabelled(labels: &[&str], relabelling: &[Result<Relabelling>]) -> Vec<String> {
    let relabelling = relabelling.iter().cloned().map(Result::unwrap).collect();
    let options = ReadOptions { relabelling, ..ReadOptions::default() };
    let model = Explicit::parse("model.aut", &loops(labels), &options).unwrap();
    for (_, label) in model.labels().iter() {
        assert_eq!(label.is_internal(), matches!(label.action(), "i" | "tau"));
    }
    steps(&model).into_iter().map(|(_, label, _)| label).collect()
}

const LABELS: [&str; 4] = ["A", "A !1", "BA !1 !1", "A(2)"];

#[test]
fn hiding_in_each_mode() {
    assert_eq!(relabelled(&LABELS, &[hide("hide\nA\n", Mode::Total)]), ["i", "A !1", "BA !1 !1", "A(2)"]);
    assert_eq!(relabelled(&LABELS, &[hide("hide\nA\n", Mode::Gate)]), ["i", "i", "BA !1 !1", "i"]);
    assert_eq!(relabelled(&LABELS, &[hide("hide\n\"A !\"\n", Mode::Partial)]), ["A", "i", "i", "A(2)"]);
    let saved_on_windows = "\u{feff}\r\n hide  all but \r\n\r\n  \"B.*\" \r\nA(2)";
    assert_eq!(relabelled(&LABELS, &[hide(saved_on_windows, Mode::Total)]), ["i", "i", "BA !1 !1", "A(2)"]);
}

#[test]
fn renaming_in_each_mode() {
    let renamed = |rules: &str, mode| relabelled(&LABELS, &[rename(&format!("rename\n{rules}"), mode)]);
    assert_eq!(
        renamed(r#""\(.*\) !1" -> "\1 <&>""#, Mode::Total),
        ["A", "A <A !1>", "BA !1 <BA !1 !1>", "A(2)"]
    );
    assert_eq!(renamed("A -> C\nC -> D\n.* -> E", Mode::Gate), ["C", "C !1", "E !1 !1", "C(2)"]);
    assert_eq!(renamed("1 -> 7", Mode::Single), ["A", "A !7", "BA !7 !1", "A(2)"]);
    assert_eq!(renamed("\" !1\" -> \"\"", Mode::Multiple), ["A", "A", "BA", "A(2)"]);
    assert_eq!(relabelled(&["a->b"], &[rename("rename\n\"a->b\" -> \"c->d\"", Mode::Total)]), ["c->d"]);
}

#[test]
fn files_apply_in_turn_to_either_spelling() {
    let files = [rename("rename\nG !TRUE -> H", Mode::Total), hide("hide\nH", Mode::Total)];
    assert_eq!(relabelled(&["G!true", "G!false"], &files), ["i", "G!false"]);
}

#[test]
fn the_internal_action_keeps_the_name_that_the_model_gives_it() {
    let files = [hide("hide\na", Mode::Total), rename("rename\nb -> i", Mode::Total)];
    assert_eq!(relabelled(&["tau", "a", "b", "c"], &files), ["tau", "tau", "tau", "c"]);
}

#[test]
fn probabilities_survive() {
    let files = [hide("hide\nA\nC; prob .*", Mode::Total), rename("rename\nB -> B; prob 0.1", Mode::Total)];
    let labels = ["A; prob 0.5", "B", "B; prob 1", "C; prob 1"];
    assert_eq!(relabelled(&labels, &files), ["i; prob 0.5", "B; prob 0.1", "B; prob 0.1", "i; prob 1"]);
}

#[test]
fn faults_are_located() {
    assert_refused(hide("", Mode::Total), 1, "`hide` or `hide all but`");
    assert_refused(rename("\nhide\nA\n", Mode::Total), 2, "`rename`");
    assert_refused(rename("rename\nA -> B\nC\n", Mode::Total), 3, "regexp -> replacement");
    assert_refused(rename("rename\nA -> \\1\n", Mode::Total), 2, "\\1");
    assert_refused(hide("hide\nA\n\"[B\"\n", Mode::Total), 3, "[B");
}
