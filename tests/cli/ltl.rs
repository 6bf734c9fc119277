//! LTL in files, on the command line and in suites.

use crate::Folder;

#[test]
fn ltl_mixes_with_mcl_in_the_order_given() {
    let folder = Folder::new();
    folder.write("paid.ltl", "\u{feff}(* thé *)\r\nnot tea W { coin !price }\r\n");
    let run = folder
        .check("machine.aut --ltl tea paid --ltl true -D price=2 --json", "false")
        .exits(1)
        .says_nothing();
    let results = run.json()["results"].as_array().unwrap().clone();
    let found: Vec<_> =
        results.iter().map(|result| format!("{} {}", result["name"], result["verdict"])).collect();
    assert_eq!(found, [r#""tea" "FALSE""#, r#""paid.ltl" "TRUE""#, r#""true" "TRUE""#, r#""false" "FALSE""#]);
}

#[test]
fn a_deadlock_ends_a_counterexample() {
    let run = Folder::new().script(r#""$0" machine.aut --ltl 'G F { coin ... }'"#);
    run.exits(1).says_nothing().prints("deadlock: state 13").prints("--ltl:1:1: G F { coin ... }");
}

#[test]
fn suites_and_lint_take_ltl() {
    let folder = Folder::new();
    let suite = "[defaults]\nmodel = 'machine.aut'\n[[check]]\nltl = 'G (kick implies X jam)'\n\
        [[check]]\nproperty = 'thirst.ltl'\nexpect = false";
    folder.write("evaluator.toml", suite).write("thirst.ltl", "F tea").write("bad.ltl", "a U b or c");
    folder.run("test").exits(0);
    folder.run("lint thirst.ltl --emit pbes").exits(0).prints("tea");
    folder.run("lint bad.ltl").refuses("ambiguous");
    folder.run("thirst.ltl machine.aut").refuses("the model comes first");
}
