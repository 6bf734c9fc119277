//! The random cases must reach the whole language, and be worth checking.

use fancy_regex::Regex;

use crate::case::Case;
use crate::naive;
use crate::syntax::{Formula, Regular};

/// Keywords and functions.
const WORDS: &str = "among and any case choice continue do else elsif end equ exists exit export false for forall \
    from if implies in is let loop mu nil not nu of or repeat step tau then to true until where while xor \
    macro library two bool nat int real char string natset Nat \
    succ abs sign tolower toupper islower isupper isalpha isdigit isalnum isxdigit length empty concat index rindex \
    prefix suffix nth substr insert remove isin union inter diff";

/// Constructs without a keyword of their own, as regexps over the text.
const SHAPES: &[(&str, &str)] = &[
    ("comment", r"\(\* not"),
    ("addition", r"\w \+ \w"),
    ("subtraction", r"\w - \w"),
    ("multiplication", r"\w \* \w"),
    ("division", r" / "),
    ("remainder", r" % "),
    ("power", r" \^ "),
    ("negation", r"-[(a-z]"),
    ("equality", r"n = \d"),
    ("inequality", r" <> "),
    ("order", r"n [<>]= \d"),
    ("shared declaration", r"\w, \w:nat :="),
    ("bare gate", r"< [ab] >"),
    ("sent variable", r"\{ a !n"),
    ("received variable", r"\?n:nat"),
    ("received gate", r"\{ \?s:string"),
    ("alternative patterns", r"\?\d \| \d"),
    ("offers after an ellipsis", r"\.\.\. [!?]"),
    ("lone ellipsis", r"\{ \.\.\. \}"),
    ("action string", r#"< "a !\d" >"#),
    ("regexp", r"'[^' ]*\.\*"),
    ("joined strings", r#"" # ""#),
    ("joined regexps", r"' # '"),
    ("sequence", r"\} \. \{"),
    ("alternative", r"\} \| \{"),
    ("option", r"\}\?"),
    ("plus", r"\}\+"),
    ("nested stars", r"\*\*"),
    ("exact counter", r"\} \{ \d \}"),
    ("at least", r"\} \{ \d \.\.\. \}"),
    ("at least, with a comma", r"\{ \d , \}"),
    ("at most", r"\{ \.\.\. \d \}"),
    ("between", r"\} \{ \d \.\.\. \d \}"),
    ("between, with a comma", r"\{ \d , \d \}"),
    ("loop with parameters and results", r"loop \([^()]*\) : \("),
    ("continue with arguments", r"continue \("),
    ("exit with arguments", r"exit \("),
    ("weak diamond", r">> [^@]"),
    ("weak box", r"\]\] [^-]"),
    ("looping", r" > @"),
    ("saturation", r" \] -\|"),
    ("weak looping", r">> @"),
    ("weak saturation", r"\]\] -\|"),
    ("obsolete looping", r"@ \("),
    ("looping as a fixed point", r"nu X \. \(< [^<>]*\*[^<>]* > X\)"),
    ("mu with parameters", r"mu \w \("),
    ("nu with parameters", r"nu \w \("),
    ("unguarded variable", r"u X \. \(X (and|or)"),
    ("nested fixed points", r"mu X \. \([^()]*mu Y"),
    ("hidden fixed-point variable", r"u X \. \([^()]*u X"),
    ("hidden data variable", r"u \w \(n:nat := \d\) \. \([^()]*\?n:nat"),
    ("diamond and box in one block", r"u X \. \([^()]*(> X[^()]*\] X|\] X[^()]*> X)"),
];

fn cases(count: u64) -> Vec<Case> {
    (0..count).map(Case::new).collect()
}

#[test]
fn the_formulas_reach_every_construct() {
    let cases = cases(3000);
    let text = cases.iter().map(|case| case.text.as_str()).collect::<Vec<_>>().join("\n");
    let words = WORDS.split_whitespace().map(|word| (word, format!(r"(^|[^a-z]){word}[^a-z]")));
    let shapes = SHAPES.iter().map(|&(name, shape)| (name, shape.replace("[^", r"[^\n")));
    let is_absent = |shape: &str| !Regex::new(shape).unwrap().is_match(&text).unwrap();
    let missing: Vec<_> =
        words.chain(shapes).filter(|(_, shape)| is_absent(shape)).map(|(name, _)| name).collect();
    assert!(missing.is_empty(), "never generated: {missing:?}");

    let exports_through = |operator: fn(&Regular) -> bool| {
        cases.iter().any(|case| {
            matches!(&case.formula, Formula::Modal(first, _) if operator(&first.path) && !first.path.exports().is_empty())
        })
    };
    assert!(exports_through(|path| matches!(path, Regular::Either(..))));
    assert!(exports_through(|path| matches!(path, Regular::Plus(_))));
    assert!(exports_through(|path| matches!(path, Regular::Control(_))));
}

#[test]
fn the_cases_are_varied() {
    let cases = cases(500);
    let percent =
        |test: &dyn Fn(&Case) -> bool| 100 * cases.iter().filter(|case| test(case)).count() / cases.len();
    let verdict = |case: &Case| naive::verdict(&case.model, &case.formula);
    let depends_on_the_model = |case: &Case| {
        cases[..8].iter().any(|other| naive::verdict(&other.model, &case.formula) != verdict(case))
    };
    for (what, share, least) in [
        ("true", percent(&|case| verdict(case) == Some(true)), 30),
        ("false", percent(&|case| verdict(case) == Some(false)), 30),
        ("undefined", percent(&|case| verdict(case).is_none()), 2),
        ("dependent on the model", percent(&depends_on_the_model), 40),
        ("acyclic and guarded", percent(&|case| case.model.is_acyclic() && case.formula.is_guarded()), 20),
        ("about reachability", percent(&|case| case.formula.is_reachability()), 15),
    ] {
        assert!(share >= least, "only {share}% of the cases are {what}");
    }
}
