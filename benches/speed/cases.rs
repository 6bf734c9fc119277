//! What the benchmark runs.

use std::time::Duration;

use evaluator::Logic;

/// A formula and its right verdict.
pub type Check = (&'static str, bool);

/// One run of `evaluator` on each of some models.
pub struct Case {
    pub name: &'static str,
    /// The generator's arguments. A second model is about ten times as large as the first.
    pub models: &'static [&'static str],
    pub properties: &'static [Check],
    pub logic: Logic,
    pub constants: &'static [(&'static str, &'static str)],
    pub input: Input,
    pub writes_diagnostic: bool,
    pub targets: &'static [Target],
    /// The only property again, in the syntax that MERC reads.
    pub in_mcrl2: Option<&'static str>,
    pub huge: bool,
}

/// How the model reaches the program.
pub enum Input {
    File,
    /// A file with this extension.
    Compressed(&'static str),
    Pipe,
}

/// The most that a run should take.
pub enum Target {
    /// A multiple of the time of `wc -l`.
    Ratio(f64),
    Time(Duration),
    /// Bytes.
    Memory(u64),
}

impl Case {
    pub fn verdicts(&self) -> Vec<bool> {
        self.properties.iter().map(|&(_, verdict)| verdict).collect()
    }
}

const fn case(name: &'static str, models: &'static [&'static str], properties: &'static [Check]) -> Case {
    Case {
        name,
        models,
        properties,
        logic: Logic::Mcl,
        constants: &[],
        input: Input::File,
        writes_diagnostic: false,
        targets: &[],
        in_mcrl2: None,
        huge: false,
    }
}

const fn many_labels(
    name: &'static str,
    models: &'static [&'static str],
    properties: &'static [Check],
) -> Case {
    Case { targets: &[Target::Ratio(50.0)], ..case(name, models, properties) }
}

const SCSI: &[&str] = &["scsi --n 5"];
const SCSI_CONSTANTS: &[(&str, &str)] = &[("n", "5"), ("nc", "2")];
const SCSI_PAIR: &[&str] = &["scsi --n 5 --slots 4", "scsi --n 5"];
const RING: &[&str] = &["ring --n 6 --k 8", "ring --n 7 --k 8"];
const PHILOSOPHERS: &[&str] = &["philosophers --n 11", "philosophers --n 13"];
const RANDOM: &[&str] = &["random --states 100000", "random --states 1000000"];
const CHAIN: &[&str] = &["chain --steps 1000000", "chain --steps 10000000"];
const BUFFER: &[&str] = &["buffer --values 10000", "buffer --values 100000"];

pub const NO_DEADLOCK: Check = ("[ true* ] < true > true", true);
const NO_DEADLOCK_IN_MCRL2: Option<&str> = Some("[true*]<true>true");
pub const RESPONSE: Check = ("[ true* . { cmd !0 } ] < true* . { rec !0 } > true", true);
const INEVITABILITY: Check =
    ("[ true* . { cmd !0 } ] mu X . (< true > true and [ not { rec !0 } ] X)", false);
pub const SAFETY: Check = (include_str!("../../formulas/safety.mcl"), true);
pub const STARVATION: Check = (include_str!("../../formulas/starvation.mcl"), true);
pub const ALTERNATION: Check = (
    "nu X . mu Y . ([ { rec ... } ] X and [ not ({ rec ... } or idle) ] Y and ([ idle ] false or < not idle > Y))",
    true,
);
const NO_STARVATION: Check = (include_str!("../../formulas/no_starvation.mcl"), false);

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    Case {
        targets: &[Target::Ratio(5.0)],
        in_mcrl2: NO_DEADLOCK_IN_MCRL2,
        ..case("target/deadlock", SCSI, &[NO_DEADLOCK])
    },
    Case {
        targets: &[Target::Ratio(14.0)],
        in_mcrl2: Some("[true* . cmd(0)]<true* . rec(0)>true"),
        ..case("target/response", SCSI, &[RESPONSE])
    },
    Case {
        targets: &[Target::Ratio(7.0)],
        in_mcrl2: Some("[true* . cmd(0)] mu X . (<true>true && [!rec(0)]X)"),
        ..case("target/inevitability", SCSI, &[INEVITABILITY])
    },
    Case {
        targets: &[Target::Ratio(10.0)],
        constants: &[("n", "5")],
        ..case("target/safety", SCSI, &[SAFETY])
    },
    Case {
        targets: &[Target::Ratio(10.0)],
        constants: SCSI_CONSTANTS,
        ..case("target/starvation", SCSI, &[STARVATION])
    },
    Case {
        targets: &[Target::Ratio(20.0)],
        ..case("target/unsorted", &["scsi --n 5 --shuffle"], &[NO_DEADLOCK])
    },
    Case {
        targets: &[Target::Time(Duration::from_millis(5))],
        ..case("target/tiny", &["philosophers --n 2"], &[NO_DEADLOCK])
    },
    Case {
        targets: &[Target::Ratio(8.0), Target::Memory(1_500_000_000)],
        huge: true,
        ..case("target/huge", &["scsi --n 6"], &[NO_DEADLOCK])
    },

    Case {
        constants: SCSI_CONSTANTS,
        ..case("input/many properties", SCSI, &[
            NO_DEADLOCK, RESPONSE, INEVITABILITY, SAFETY, STARVATION, NO_STARVATION,
        ])
    },
    case("input/mCRL2 labels", &["scsi --n 5 --slots 4 --mcrl2", "scsi --n 5 --mcrl2"], &[RESPONSE]),
    Case { input: Input::Compressed("aut.gz"), ..case("input/gzip", SCSI_PAIR, &[NO_DEADLOCK]) },
    Case { input: Input::Compressed("aut.zst"), ..case("input/zstd", SCSI_PAIR, &[NO_DEADLOCK]) },
    Case { input: Input::Pipe, ..case("input/pipe", SCSI_PAIR, &[NO_DEADLOCK]) },
    Case { writes_diagnostic: true, ..case("diagnostic/whole model", SCSI_PAIR, &[NO_DEADLOCK]) },
    Case {
        writes_diagnostic: true,
        ..case("diagnostic/long trace", CHAIN, &[("[ true* . stop ] false", false)])
    },
    Case { constants: SCSI_CONSTANTS, ..case("diagnostic/lasso", SCSI_PAIR, &[NO_STARVATION]) },

    case("scsi/deadlock", SCSI_PAIR, &[NO_DEADLOCK]),
    Case { constants: &[("n", "5")], ..case("scsi/safety", SCSI_PAIR, &[SAFETY]) },
    Case {
        logic: Logic::Ltl,
        ..case("ltl/response", SCSI_PAIR, &[(r#"G ({ !"mu" !4 } implies F { rec !4 })"#, true)])
    },
    Case {
        logic: Logic::Ltl,
        ..case("ltl/assumption", SCSI_PAIR, &[("G F { arb !0 } implies G ({ cmd !0 } implies F { rec !0 })", true)])
    },
    Case {
        logic: Logic::Ltl,
        ..case("ltl/lasso", SCSI_PAIR, &[("G ({ cmd !0 } implies F { rec !0 })", false)])
    },
    case("fairness/strong", SCSI_PAIR, &[
        (r#"library fairness.mcl end_library
            [ true* . { cmd !4 } ] INEVITABLE_STRONG ({ rec !4 }, { !"mu" !4 })"#, true),
    ]),
    // These hold, and their boxes follow nearly every step, so the alternating block covers the model.
    Case {
        targets: &[Target::Ratio(35.0)],
        in_mcrl2: Some("nu X . mu Y . ([rec(0) || rec(1) || rec(3) || rec(4)]X
            && [!(rec(0) || rec(1) || rec(3) || rec(4) || idle)]Y && ([idle]false || <!idle>Y))"),
        ..case("alternation/depth 2", SCSI, &[ALTERNATION])
    },
    Case {
        in_mcrl2: Some("[true*] mu X . nu Y . mu Z . ([rec(0)]X && [rec(1) || rec(3) || rec(4)]Y
            && [!(rec(0) || rec(1) || rec(3) || rec(4) || lambda(0) || lambda(1) || lambda(3) || lambda(4) || idle)]Z
            && ([lambda(1) || lambda(3) || lambda(4)]false || <lambda(1) || lambda(3) || lambda(4)>Z))"),
        ..case("alternation/depth 3", SCSI, &[
            ("[ true* ] mu X . nu Y . mu Z . ([ { rec !0 } ] X and [ { rec ?i:nat where i > 0 } ] Y
                and [ not ({ rec ... } or { lambda ... } or idle) ] Z
                and ([ { lambda ?i:nat where i > 0 } ] false or < { lambda ?i:nat where i > 0 } > Z))", true),
        ])
    },
    // Not beside MERC 2.0, which answers FALSE: in `nu X . mu Y . nu Z`, it ranks Y above X.
    case("alternation/enabled, then taken", SCSI, &[
        ("nu X . mu Y . nu Z . ([ { rec !0 } ] X and ([ { rec !0 } ] false or [ not { rec !0 } ] Y)
            and [ not { rec !0 } ] Z)", true),
    ]),
    case("ring/deadlock", RING, &[NO_DEADLOCK]),
    case("ring/response", RING, &[
        ("[ true* . { fault ... } ] < { update ... }* . { update !0 } > true", true),
    ]),
    case("ring/no livelock", RING, &[("[ true* ] [ { update ?i:nat where i > 0 } ] -|", true)]),
    Case { in_mcrl2: NO_DEADLOCK_IN_MCRL2, ..case("random/deadlock", RANDOM, &[NO_DEADLOCK]) },
    case("random/weak modalities", RANDOM, &[
        ("[[ true* . { a ?n:nat } ]] << true* . { b !n } >> true", true),
    ]),
    case("random/looping", RANDOM, &[("[ true* ] < true* . { a !0 } . true* . { b !0 } > @", true)]),
    case("random/general block", RANDOM, &[
        ("nu X . (< true > X and [ { a ... } ] X and [ tau ] X)", true),
    ]),
    case("chain/deadlock", CHAIN, &[("[ true* ] < true > true", false)]),
    Case {
        in_mcrl2: Some("mu X . (<true>true && [!stop]X)"),
        ..case("chain/inevitability", CHAIN, &[("mu X . (< true > true and [ not stop ] X)", true)])
    },
    case("chain/counter", CHAIN, &[("< (tick { 5000 })* . tick { 4999 } . stop > true", true)]),
    many_labels("labels/deadlock", BUFFER, &[NO_DEADLOCK]),
    many_labels("labels/values", BUFFER, &[
        ("[ true* . { put ?v:nat } . (not { get ... })* . { get ?w:nat where w <> v } ] false", true),
    ]),
    many_labels("labels/quantifier", BUFFER, &[
        ("forall v:nat among { 0 ... 1999 } . < { put !v } . true . { get !v } > true", true),
    ]),
    many_labels("labels/strings", BUFFER, &[
        (r#"[ true* . { log ?v:nat ?text:string } ] (text = concat ("MSG_", string (v)))"#, true),
    ]),
    many_labels("labels/structures", &["buffer --structured --values 10000", "buffer --structured --values 100000"], &[
        ("function next (v: nat): nat is v + 1 end function
            [ true* . { put ?v:nat } ] < { log !v ?MSG (any, CONS (w:nat, NIL)) } > (next (w) > v)", true),
    ]),
    many_labels("labels/regexps", BUFFER, &[
        (r"[ true* . 'put !.*' . not 'log !\([0-9]*\) !MSG_\1' ] false", true),
    ]),

    Case { in_mcrl2: NO_DEADLOCK_IN_MCRL2, ..case("construct/deadlock", PHILOSOPHERS, &[NO_DEADLOCK]) },
    case("construct/patterns", PHILOSOPHERS, &[
        ("[ true* . { eat ?i:nat } . (not { drop !i })* . { eat !i + 1 } ] false", true),
    ]),
    case("construct/regexps", PHILOSOPHERS, &[
        ("[ true* . 'eat !1' . (not 'dr.* !1')* . 'e.t ![02]' ] false", true),
    ]),
    case("construct/strings", PHILOSOPHERS, &[
        (r#"[ true* . { ?g:string ?i:nat where prefix (g, 1) = "s" } ] < { !substr ("heat", 2, 3) !i } > true"#, true),
    ]),
    case("construct/response", PHILOSOPHERS, &[
        ("[ true* . { first ?i:nat } ] < true* . { eat !i } > true", true),
    ]),
    case("construct/inevitability", PHILOSOPHERS, &[
        ("[ true* ] mu X . (< true > true and [ not { eat ... } ] X)", true),
    ]),
    case("construct/looping", PHILOSOPHERS, &[
        ("[ true* . { first !1 } ] < (not { eat !1 })* . { eat !5 } > @", true),
    ]),
    case("construct/saturation", PHILOSOPHERS, &[("[ true* ] [ not { eat ... } ] -|", true)]),
    case("construct/quantifier", PHILOSOPHERS, &[
        ("forall i:nat among { 0 ... 9 } . [ true* . { second !i } . (not { eat !i })* . { drop !i } ] false", true),
    ]),
    case("construct/parameters", PHILOSOPHERS, &[
        ("nu X (n:nat := 0) . ([ { second ... } ] (n < 7 and X (n + 1)) and [ { drop ... } ] X (n - 1)
            and [ { first ... } or { eat ... } ] X (n))", true),
    ]),
    case("construct/sets", PHILOSOPHERS, &[
        ("nu X (s:natset := empty) . ([ { eat ?i:nat } ] (not (i + 1 isin s) and X (insert (i, s)))
            and [ { drop ?i:nat } ] X (remove (i, s)) and [ { first ... } or { second ... } ] X (s))", true),
    ]),
    Case {
        in_mcrl2: Some("nu X . ([true]X && (mu Y . (<true>Y || <eat(0)>(nu Z . <!eat(1)>Z))))"),
        ..case("construct/nested fixed points", PHILOSOPHERS, &[
            ("nu X . ([ true ] X and mu Y . (< true > Y or < { eat !0 } > nu Z . < not { eat !1 } > Z))", true),
        ])
    },
    case("construct/general block", PHILOSOPHERS, &[
        ("[ true* ] mu X . (< { eat !0 } > true or (< true > X and [ { drop ... } ] X))", true),
    ]),
    case("construct/equ", PHILOSOPHERS, &[
        ("[ true* ] (< { eat !1 } > true equ < { eat !1 } . { drop !1 } > true)", true),
    ]),
    case("construct/let, case and if", PHILOSOPHERS, &[
        (r#"[ true* . { ?g:string ?i:nat } ] let j:nat := i in case g in "second" -> < { eat !j } > true
            | any -> if < { eat !j } > true then false end if end case end let"#, true),
    ]),
    case("construct/choice and export", PHILOSOPHERS, &[
        ("[ true* . choice i:nat among { 0 ... 3 } in { second !i } . export (j:nat := i) end choice ]
            < { eat !j } > true", true),
    ]),
    case("construct/while", PHILOSOPHERS, &[
        ("[ true* ] < while [ { eat ... } ] false do true end while > true", true),
    ]),
    case("construct/repeat", PHILOSOPHERS, &[
        ("[ true* . { first !1 } ] < repeat not { eat !1 } until < { eat !1 } > true end repeat > true", true),
    ]),
    case("construct/for", PHILOSOPHERS, &[
        ("[ true* ] < for i:nat from 0 to 2 do true* . { eat !i } end for > true", true),
    ]),
    case("construct/loop", PHILOSOPHERS, &[
        ("[ true* ] < loop (n:nat := 0) : (meals:nat) in if n = 2 then exit (n)
            else (not { eat ... })* . { eat ... } . continue (n + 1) end if end loop > (meals = 2)", true),
    ]),
    case("construct/small counter", PHILOSOPHERS, &[
        ("[ true* . { eat !1 } . ((not { eat ... })* . { eat !1 }) { 2 ... 4 } ] < { drop !1 } > true", true),
    ]),
    case("probability/gambler's ruin", &["walk --width 100001", "walk --width 1000001"], &[
        ("prob true* . win is = 0.5 end prob", true),
    ]),
    case("probability/square walk", &["walk --square --width 95", "walk --square --width 301"], &[
        ("prob true* . win is = 0.25 end prob", true),
    ]),
    case("probability/in every state", &["random --states 100000", "random --states 1000000"], &[
        ("[ true* ] prob (not { a !0 })* . { b !0 } is <= 1 end prob", true),
    ]),
    case("construct/large counter", &["philosophers --n 5", "philosophers --n 7"], &[
        ("[ true { 0 ... 5000 } ] < true > true", true),
    ]),
];
