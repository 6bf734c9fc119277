//! A model that gets many properties indexes its labels. The verdicts stay those of a model that gets only one.

use evaluator::{CheckOptions, Explicit, Property, Verdict, check};

#[test]
fn an_index_of_the_labels_changes_no_verdict_and_no_warning() {
    let spellings: [fn(usize) -> String; 6] = [
        |v| format!("put !{v}"),
        |v| format!("put({v})"),
        |v| format!("get  !+{v} !TRUE"),
        |v| format!("log !MSG ({v}, NIL)"),
        |v| format!("b({v})|a"),
        |v| format!("real !{v}.50; prob 0.5"),
    ];
    let lines: Vec<String> =
        (0..300).map(|v| format!("(0, \"{}\", {})\n", spellings[v % 6](v / 2), v % 2)).collect();
    let text = format!("des (0, 301, 2)\n{}(1, i, 0)\n", lines.concat());
    let open = || Explicit::parse("wide.aut", &text, &Default::default()).unwrap();
    let answer = |model: &Explicit, formula: &str| {
        let outcome = check(
            model,
            &Property::parse("-e", formula, &Default::default()).unwrap(),
            &CheckOptions::default(),
        )
        .unwrap();
        (
            matches!(outcome.verdict, Verdict::True),
            Vec::from_iter(outcome.warnings.iter().map(ToString::to_string)),
        )
    };
    let (shared, mut rng, mut holding) = (open(), fastrand::Rng::with_seed(0), 0);
    for _ in 0..200 {
        let v = rng.usize(..150);
        let actions = [
            format!("\"put !{v}\""),
            format!("\"a|b({v})\""),
            format!("\"real !{v}.5\""),
            format!("{{ put !{v} }}"),
            format!("{{ get !{v} ?b:bool where b }}"),
            format!("{{ log ?MSG (!{v}, any) }}"),
            format!("{{ real !{v}.5 }} or i"),
        ];
        let action = rng.choice(&actions).unwrap();
        let formulas = [
            format!("< {action} > true"),
            format!("< true* . {action} . i > true"),
            format!("[ not ({action}) ] < true > true"),
        ];
        let formula = rng.choice(&formulas).unwrap();
        let expected = answer(&open(), formula);
        assert_eq!(answer(&shared, formula), expected, "{formula}");
        holding += usize::from(expected.0);
    }
    assert!((80..180).contains(&holding), "{holding}");
}
