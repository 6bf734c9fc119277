//! The meanings of state formulas and regular formulas.

use evaluator::{ParseOptions, Property};

use crate::{assert_verdicts, cadp, constants, model, refusal, trace, warnings};

#[track_caller]
fn assert_on(labels: &[&str], cases: &[(&str, bool)]) {
    assert_verdicts(&trace(labels), &ParseOptions::default(), cases);
}

#[test]
fn tokens_need_no_spaces() {
    assert_on(
        &["G !1 !A", "b", "b"],
        &[
            (r#"<{G...?"A"|"B"}.b{0...3}>[true]false"#, true),
            ("<{G?x:nat...}>x>0 and<true>true", true),
            ("[{G?x:nat...}]x<1", false),
            ("[[true]]<<b>>true", true),
            ("case 2 in 0|1->false|any->[true]-|end case", true),
            ("<true.b{1,}.b{...1}.b{0,0}>true", true),
            ("nu loop . [ true ] loop", true),
        ],
    );
}

#[test]
fn precedence() {
    assert_on(
        &["a", "b", "c"],
        &[
            ("< not c* . c > true", true),
            ("< a or b* . c > true", true),
            ("< (b) or (a) . b | c > < c > true", true),
            ("[ b ] false and false", false),
            ("true or false and false", true),
            ("true or true xor true", false),
            ("false implies false equ false", false),
            ("< (b implies c) . (a xor b) . (a equ b) > true", true),
        ],
    );
}

#[test]
fn texts_and_patterns() {
    assert_on(
        &["CMD !2 !-2 !2"],
        &[
            (r#"< "CMD " # "!2 !-2 !2" > true"#, true),
            (r#"< 'CMD ![0-' # "3" # '].*' > true"#, true),
            (r#"< 'CMD ![0-' # "1" # '].*' > true"#, false),
            ("< { ?g:string ?any of nat ?-2 !1 + 1 where g = \"CMD\" } > true", true),
            ("< { CMD ?any ?any of nat ... } > true", false),
            ("< { CMD ?x:nat ... !x } > true", true),
            ("let x:nat := 5 in < { CMD ?x:nat ... !x } > true end let", false),
            ("let x:nat := 1 in < { CMD ?x:nat ... !x + 1 where x = 2 } > (x = 2) end let", true),
        ],
    );
}

#[test]
fn exports() {
    let shadowed = |path: &str, value: u32| format!("let x:nat := 9 in < {path} > (x = {value}) end let");
    for (path, value) in [
        ("{ G ?x:nat }", 1),
        ("({ G ?x:nat })+ . b", 2),
        ("{ G ?x:nat }* . b", 9),
        ("{ G ?x:nat } or b", 9),
        ("{ G ?x:nat } | b", 9),
        ("{ H ?x:nat } | true . { G ?x:nat }", 2),
        ("if false then { G ?x:nat } else export (x:nat := 4) end if", 4),
        ("if true then { G ?x:nat } end if", 9),
        ("case 1 in 0 -> export (x:nat := 4) | any -> { G ?x:nat } | 2 -> b end case", 1),
        ("case 1 in x:nat where x = 1 -> { G !x } end case", 9),
        ("let x:nat := 1 in { G !x } end let", 9),
        ("choice y:nat among { 0 ... 3 } in { G !y } . export (x:nat := y + 5) end choice", 6),
        ("repeat { G ?x:nat } until x = 2 end repeat", 2),
        ("for x:nat from 1 to 2 do { G !x } end for", 9),
        ("loop (s:nat := 0) : (x:nat) in { G ?x:nat } . continue (s + x) | b . exit (s) end loop", 3),
        ("loop true . continue | b end loop", 9),
    ] {
        assert_on(&["G !1", "G !2", "b"], &[(&shadowed(path, value), true), (&shadowed(path, 7), false)]);
    }
}

#[test]
fn declarations_are_simultaneous() {
    let cases = [
        ("let x:nat := 1 in let x:nat := 2, y, z:nat := x in x = y + z end let end let", true),
        ("exists x, y:int among { -1 ... 1 }, b:bool . (x - y = 2 and b)", true),
        ("case 0 in -1 -> false | k:int -> k - 1 < 0 end case", true),
    ];
    assert_on(&[], &cases);
}

#[test]
fn a_binder_goes_on_to_reach_its_own_variable() {
    let cases = [
        ("mu X . < b > true or < true > X", true),
        ("[ { G ?i:nat } ] exists j:nat among { 0 ... 2 } . (j > 0) and i = 1 and < { G !j } > true", true),
        ("false and mu X . (false) or true or X", false),
        ("true implies forall j:bool . (j) implies j", true),
        ("exists i:bool . mu X . (< b > true) or i and < true > X", true),
        // The second `i` has its own binder, so the first body stops.
        ("not exists i:bool . (i) or exists i:bool . (i)", true),
        ("not exists i:bool . (i) or < { G ?i:nat } > (i = 1)", true),
        ("not exists i:bool . (i) or i", false),
        ("let i:bool := true in not exists i:bool . (i) or i end let", true),
    ];
    let model = trace(&["G !1", "G !2", "b"]);
    assert_verdicts(&model, &ParseOptions::default(), &cases);
    assert_verdicts(&model, &cadp(), &cases);
    let either = Property::parse("", "exists i:bool . (i) or i", &constants(&[("i", "true")]));
    assert!(refusal(either).title.contains("ambiguous"));
}

#[test]
fn cadp_readings() {
    let cases = [
        ("false implies true implies false", false),
        ("not mu X . < a > X or true", true),
        ("exists x:nat . (x = 255)", true),
        ("exists x:nat . (x = 256)", false),
    ];
    assert_verdicts(&model(&[(0, "a", 0)]), &cadp(), &cases);
}

#[test]
fn loops_that_can_be_empty_get_a_warning() {
    for path in ["a*", "a? . nil", "a | b { 0 ... 2 }", "if true then a end if", "(a*)+"] {
        assert_eq!(warnings(&format!("< {path} > @")), ["empty-loop"], "{path}");
    }
    for path in [
        "a+",
        "a* . b",
        "a { 1 ... }",
        "true+ . if false then false end if",
        "case true in true -> a | false -> b end case",
    ] {
        assert!(warnings(&format!("[ {path} ] -|")).is_empty(), "{path}");
    }
    assert_eq!(warnings("< true* > @ (a)"), ["obsolete-looping"]);
}
