//! The values of MCL's own expressions.

use evaluator::ParseOptions;

use crate::{assert_verdicts, cadp, constants, parse, refusal, trace, verdict};

#[track_caller]
fn assert_facts(facts: &[&str]) {
    for fact in facts {
        assert_verdicts(
            &trace(&[]),
            &ParseOptions::default(),
            &[(fact, true), (&format!("not ({fact})"), false)],
        );
    }
}

#[test]
fn numbers() {
    assert_facts(&[
        "7 / 2 = 3 and 7 % 2 = 1 and 2 ^ 10 = 1024 and 0 ^ 0 = 1 and succ (010) = 11",
        "-7 / 2 = -3 and -7 % 2 = 1 and 7 % -2 = -1 and -7 % -2 = -1 and -8 % -2 = 0",
        "1 - 2 = -1 and (1 of Int) - 2 < 0 and abs (-3) = 3 and sign (-3) = -1 and SIGN (0) = 0",
        "1 ^ 18446744073709551615 = 1 and (-1) ^ 10000000001 = -1 and (-1) ^ 10000000000 = 1",
        "abs (-9223372036854775808) = 2 ^ 63 and -9223372036854775808 % -1 = 0",
        "7 / 2 = 3.5 and 4 ^ 0.5 = 2 and 1e3 = 1000 and -0.0 = 0",
        "2 * 3 + 2 = 8 and 2 ^ 3 * 2 - 1 = 15 and 8 - 2 + 1 = 7 and not 2 < 1",
        "false < true and (TRUE xor false) and (false equ False)",
    ]);
}

#[test]
fn characters_and_strings() {
    assert_facts(&[
        r"'\n' = '\012' and '\x41' = 'A' and tolower ('A') = 'a' and toupper ('1') = '1' and '\'' < 'a'",
        "islower ('a') and isupper ('A') and isalpha ('z') and isdigit ('7') and isalnum ('7') and not isxdigit ('g')",
        r#"length ("é\"") = 3 and empty ("") and concat ("a", "b") = "ab" and "B" < "a" and "a" < "ab""#,
        r#"nth ("ab", 2) = 'b' and nth ("ab", 0) = '\0' and nth ("ab", 3) = '\0'"#,
        r#"prefix ("abc", 2) = "ab" and suffix ("abc", 2) = "bc" and suffix ("abc", 9) = prefix ("abc", 9)"#,
        r#"substr ("abc", 2, 9) = "bc" and substr ("abc", 0, 1) = "" and substr ("abc", 4, 1) = """#,
        r#"index ("abab", "b") = 2 and rindex ("abab", "b") = 4 and index ("a", "c") = 0"#,
        r#"index ("ab", "") = 1 and rindex ("ab", "") = 2"#,
        r#"string (12) = "12" and string (-3) = "-3" and string ('c') = "c" and string (0.0) = "0""#,
        r#"string (2.50) = "2.5" and string (100000.0) = "100000" and string (999999.5) = "1e+06""#,
        r#"string (0.0001) = "0.0001" and string (0.00001234567) = "1.23457e-05""#,
    ]);
}

#[test]
fn sets() {
    let facts = [
        "2 isin a and not 3 isin a and insert (1, a) = a and remove (1, remove (2, a)) = empty",
        "a union b = insert (3, a) and a inter b = insert (2, empty) and a diff b = insert (1, empty)",
        "empty < a and a <= a and not a < a and not a <= b and not a >= b and a union b > b",
    ];
    let sets = "a:NatSet := insert (2, insert (1, empty)), b:natset := insert (2, insert (3, empty))";
    facts.iter().for_each(|fact| assert_facts(&[&format!("let {sets} in {fact} end let")]));
}

#[test]
fn nothing_wraps() {
    for (text, words) in [
        ("0 - 1 > 0", "negative"),
        ("succ (18446744073709551615) > 0", "64 bits"),
        ("2 ^ 64 > 0", "64 bits"),
        ("-9223372036854775808 / -1 > 0", "64 bits"),
        ("1 % 0 = 0", "zero"),
        ("1.0 / 0 = 0", "zero"),
        ("(-1.0) ^ 0.5 = 0", "not a real"),
        (r#"nu X (s:string := "a") . (length (s) > 0 and X (concat (s, s)))"#, "longer"),
    ] {
        let outcome = verdict(&trace(&[]), &parse(text, &ParseOptions::default()));
        assert!(outcome.as_ref().is_err_and(|title| title.contains(words)), "{text}: {outcome:?}");
    }
    assert_facts(&[
        "0 - 1 > 0 or true",
        "not (0 - 1 > 0 and false)",
        "0 - 1 > 0 implies true",
        "false implies 1 / 0 = 0",
    ]);
}

#[test]
fn cadp_has_one_level_of_arithmetic() {
    let cases =
        [("1 + 2 * 3 = 9", true), ("2 ^ 3 ^ 2 = 64", true), ("-2 ^ 2 = 4", true), ("2 * 3 ^ 2 = 36", true)];
    assert_verdicts(&trace(&[]), &cadp(), &cases);
}

#[test]
fn constants_are_typed_like_literals() {
    let options = constants(&[
        ("n", "3"),
        ("k", "-2"),
        ("word", "ACK"),
        ("text", "\"3\""),
        ("b", "TRUE"),
        ("bad", "1+1"),
    ]);
    let cases = [
        (r#"n = 3.0 and n + k = 1 and word = "ACK" and text = "3" and b"#, true),
        ("< { G !n ?word } > true", true),
        ("let n:nat := n + 1 in n = 4 end let", true),
    ];
    assert_verdicts(&trace(&["G !+3 !ACK"]), &options, &cases);
    assert_eq!(parse("let n:nat := 1 in n = 1 and b end let", &options).used_constants(), ["b"]);
    assert!(refusal(evaluator::Property::parse("", "bad = 2", &options)).title.contains("not a number"));
}
