//! Random models that use the whole language, and often fail. The compiler's unit tests share this file.
//!
//! In a template, `@T` is a phrase of the kind `T`, `#T` declares a variable of that kind, `&` brings the
//! declared variables into scope, and `$` and `?` name the latest one and the one before.

use fastrand::Rng;

const PRELUDE: &str = "
automaton Random (three: nat := 3, sort Pid := 2, some: bag of 0 ... 2 := {0, 2, 2}) is
  type Small is 0 ... three - 1
  type Signed is -2 ... 2
  type Mode is idle | wait (ticket: nat) | crit (ticket: nat, flag: bool) | post (letters: lossy seq of Small)
  type Point is record x: Small, y: bool end record
  type Flags is unset | both (array bool of bool) | at (Point, Signed)
  type Parcel is record to: 0 ... 49, at: Point end record
  type Smalls is set of Small
  type Tree is leaf | node (left: Tree, label: nat, right: Tree)
  var few: Smalls, points: set of Point, sparse: set of nat, seen: set of Mode, family: set of Smalls,
      weight: array Smalls of bool, letters: set of lossy seq of Small
  var b: bool, n: nat, z: int, s: Small, g: Signed, wide: 5 ... 900, pid: Pid, m: Mode, p: Point,
      a: array Small of Signed, grid: array Point of bool, q: seq of nat, channel: lossy seq of Small,
      counted: bag of Small, modes: bag of Mode, numbers: bag of nat, nested: array bool of seq of bag of nat,
      flags: bag of Flags, chosen: Flags, post_box: bag of Parcel, far: set of 0 ... 199, row: array 0 ... 11 of Signed
  function twice (k: nat): 0 ... 20 is k + k + s
  function total (r: seq of nat): nat is if r is [first, ...rest] then first + total (rest) else 0 end if
  function height (t: Tree): nat is if t is node (l, any, r) then 1 + max (height (l), height (r)) else 0 end if
  function naturals (e: set of nat): set of nat is e
  function gcd (u, v: nat): nat is if v = 0 then u else gcd (v, u % v) end if
  function slope (k: Small, from: int): int is if k = 0 then from else slope (k - 1, from - g) + slope (k - 1, 1) end if
  function even (k: nat): bool is k = 0 or odd (k - 1)
  function odd (k: nat): bool is k > 0 and exists j: nat . (j + 1 = k and j < k and even (j))
  function find (r: seq of nat, i: nat): nat is if r[i] > 1 then i else find (r, i + 1) end if
";

/// For each kind of phrase, the templates that end the recursion and the others.
#[rustfmt::skip]
const GRAMMAR: &[(char, &[&str], &[&str])] = &[
    ('B', &["b", "true", "false", "p.y", "(s < 2)", "(n > 1)"], &[
        "(not @B)", "(@B and @B)", "(@B or @B or @B)", "(@B implies @B)", "(@B xor @B)", "(@B equ @B)",
        "(@N = @N)", "(@N < @N)", "(@N >= @N)", "(@Z <= @Z)", "(@Z > @Z)", "(@Z <> @Z)", "(@M = @M)",
        "(@P <> @P)", "(@Q = @Q)", "(@A = @A)", "(@C = @C)", "(@U = @U)", "(@C <= @C)", "(@U < @U)",
        "(@W >= @W)", "(@N isin @Q)", "(@N isin @C)", "(@M isin @W)", "(@Z isin @A)", "empty (@Q)",
        "empty (@U)", "distinct (@Q)", "distinct (@C)", "distinct (@W)", "grid[@P]", "@M.flag",
        "(@M is wait (#N) and &$ <> @N)", "(@M is crit (1, #B) implies &($ or @B))", "(@M is idle)",
        "(@Q is [#N, ...#Q] and &(? isin $ or @B))", "(@Q is [any, n])", "(@Q is [])", "(@M is post ([s, ...]))",
        "(forall #N: Small . (&@B))", "(exists #P: Point . (&@B))", "(exists #M in @W . (&@B))",
        "(forall #N in @C . (&@B))", "(exists #N: nat among { @N ... @N } . (&@B))",
        "(exists #N: nat . (@K))", "(forall #N: nat . ($ isin @Q implies &@B))",
        "(exists other: Pid . (other <> pid))", "even (@N % 5)", "(Parcel (@N, @P) isin post_box)", "(@N isin far)",
        "(forall #N: 0 ... 11 . (row[$] > 0 implies &@B))", "(exists #N: 0 ... 299 . ($ isin far and &@B))",
        "(exists #E: set of 0 ... 3 . (size ($) = s and &@B))", "(forall #N, #N: Small . (a[?] < 0 implies &@B))",
        "(@E = @E)", "(@E <= @E)", "(@E > @E)", "(@N isin @E)", "empty (@E)", "distinct (@E)", "(@P isin @O)",
        "(@O <= @O)", "(@M isin @H)", "(@H <> @H)", "(@E isin @F)", "(@F <= @F)", "weight[@E]", "(@R = @R)",
        "(forall #N in @E . (&@B))", "(exists #M in @H . (&@B))", "(exists #E in subsets (@E) . (&@B))",
        "(forall #E in @F . (&@B))", "(exists #E: set of nat . (@E >= $ and &@B))",
        "(exists #E: set of 0 ... 6 . (not ($ > @E) and size ($) = 6))",
    ]),
    ('N', &["n", "s", "0", "1", "2", "three", "p.x", "size (q)"], &[
        "(@N + @N)", "(@N - @N)", "(@N * @N)", "(@N / @N)", "(@N % @N)", "(@N % 3)", "(@N / 7)", "(@N % 4)",
        "(@N ^ s)", "(2 ^ @N)", "min (@N, @N)", "max (@N, @N)", "abs (@Z)", "(@Z of nat)", "wide",
        "(n * 4611686018427387904)", "size (@Q)", "size (@C)", "size (@W)", "count (@N, @U)",
        "count (@N, @Q)", "head (@Q)", "@Q[@N]", "@M.ticket", "@P.x", "twice (@N)", "total (@Q)",
        "gcd (@N, @N)", "if @B then @N else @N end if", "let #N := @N in &@N end let",
        "case @M in idle -> @N | wait (#N) where &@B -> $ + @N end case", "(count #N in @C . (&@B))",
        "(count #N: nat . (@K))", "(sum #N in @Q . (&@N))", "(sum #N in @C . (&@N))",
        "size (@E)", "size (@O)", "size (@F)", "count (@N, @E)", "(sum #N in @E . (&@N))", "height (@R)",
        "find (@Q, @N)", "(sum #N: nat among { @N ... @N % 400 } . (&@N))", "size (post_box)",
    ]),
    ('Z', &["z", "g", "(-1)"], &[
        "(@Z + @Z)", "(@Z - @N)", "(@Z * @Z)", "(@Z / @Z)", "(@Z % @Z)", "(- @Z)", "(- @N)", "(@Z ^ 2)",
        "slope (@N, @Z)", "row[@N]", "min (@Z, @Z)", "@A[@N]", "(sum #Z in @A . (&@Z))", "if @B then @Z else @Z end if",
    ]),
    ('M', &["m", "idle"], &[
        "wait (@N)", "crit (@N, @B)", "post (channel)", "if @B then @M else @M end if",
    ]),
    ('P', &["p"], &["Point (@N % 3, @B)", "Point (@N, @B)", "if @B then @P else @P end if"]),
    ('A', &["a"], &["if @B then @A else [@Z, 0, g] end if", "if @B then a else [@Z - # for #N: Small] end if"]),
    ('Q', &["q"], &[
        "(@Q ++ @Q)", "(@Q ++ [@N])", "tail (@Q)", "if @B then @Q else [] end if",
        "(q ++ [n + # for #N in @C where &@B])", "(q ++ [# for #N in @U])", "(q ++ [# for #N: nat where @K])",
        "(q ++ [# for #N in @E])",
    ]),
    ('C', &["counted", "some"], &[
        "(@C + @C)", "(@C - @C)", "(@C inter @C)", "(@C + {s})", "(@C - {s, 1})", "if @B then @C else @C end if",
    ]),
    ('U', &["numbers"], &[
        "(@U + {@N})", "(@U - {@N})", "(@U + @C)", "(@U - @U)", "(@U inter @U)", "elements (@Q)",
        "(numbers + {# % 2 for #N in @U where &@B})", "if @B then @U else @U end if", "head (nested[@B])",
        "elements (@E)",
    ]),
    ('W', &["modes"], &["(@W + {@M})", "(@W - {@M, @M})", "(@W inter @W)", "if @B then @W else @W end if"]),
    ('E', &["few", "sparse"], &[
        "(@E + @E)", "(@E - @E)", "(@E inter @E)", "(@E + {@N})", "({@N, @N} - @E)", "(@E - {@N})",
        "if @B then @E else @E end if", "{# % 2 + s for #N in @E where &@B}", "naturals ({# for #N in @U})",
    ]),
    ('O', &["points"], &["(@O + {@P, @P})", "(@O - {@P})", "{# for #P in @O where &@B}", "(@O inter @O)"]),
    ('H', &["seen"], &["(@H + {@M})", "(@H - {@M})", "(@H + @H)", "if @B then @H else {idle} end if"]),
    ('F', &["family"], &["(@F + {@E})", "(@F - {@E})", "(@F inter subsets (@E))", "subsets (@E)"]),
    ('R', &["leaf"], &["node (@R, @N, @R)", "if @B then @R else @R end if", "@R.left"]),
    // A condition that bounds the natural that was declared last.
    ('K', &["$ < s", "$ isin q"], &[
        "$ isin @U and &@B", "wait ($) isin @W", "@B and $ = @N", "@Q is [$, ...]", "@M is crit ($, any)",
        "$ <= @N % 5 and @N < $", "($ isin @C or @N = $)", "not ($ >= s) and &@B", "$ isin @E",
    ]),
    ('S', &["null", "n += 1", "b := not b", "s := any", "q := q ++ [s]"], &[
        "b := @B", "n := @N", "z := @Z", "s := @N", "g := @Z", "wide := @N + 5", "m := @M", "m.ticket := @N",
        "p := @P", "p.y := @B", "a := @A", "a[@N] := @Z", "grid[@P] := @B", "q := @Q", "q[@N] := @N",
        "channel := channel ++ [@N]", "counted := @C", "counted += {@N}", "counted -= {@N}", "numbers := @U",
        "modes := @W", "nested[@B] := [@U]", "nested[b][0] += {@N}", "pid := any", "flags += {chosen, at (@P, g)}",
        "flags := flags - {chosen} + {both ([@B, b])}", "@S; @S", "@S; @S; @S",
        "let #N := @N; &@S", "if @B then @S end if", "if @B then @S elsif @B then @S else @S end if",
        "case @M in idle -> @S | wait (#N) -> &n := $; @S end case", "for #N: Small where &@B do @S end for",
        "for #N in @Q do &n := n / 2 + $ end for", "for #M in @W do &m := $; n += 1 end for",
        "for #N in @C do &q := q ++ [$] end for", "choose #N: Small where &@B; @S", "choose #N in @Q; &n := $",
        "choose #M in @W where &@B; m := $", "choose #N: nat where @K; &n := $", "choice @S | @S end choice",
        "post_box += {Parcel (@N, @P)}", "choose parcel in post_box; post_box -= {parcel}", "far += {@N}",
        "few := @E", "few += {@N % 3}", "sparse := @E", "sparse += {@N, @N}", "sparse -= {@N}", "points := @O",
        "seen := @H", "family := @F", "weight[@E] := @B", "letters += {channel}", "few := any",
        "for #N in @E do &n := n / 2 + $ end for", "choose #N in @E; &n := $", "choose #E in @F; &sparse := $",
    ]),
    ('T', &[], &[
        "action go eff @S", "action go pre @B eff @S", "hidden action go (#N: Small) pre &@B eff @S",
        "action go (#P: Point, #B: bool) pre &@B eff @S", "action go (#N: nat) pre @K eff &@S",
        "action go (#M: Mode) pre $ isin @W eff &@S", "action go (#U: bag of nat) pre $ = @U eff &@S",
        "action go (#Q: seq of nat) pre $ = @Q", "action go pre @Q is [#N, ...#Q] eff &q := $ ++ [?]; @S",
        "action go (#N: nat, #N: nat) pre $ isin @Q and ? = (9 - $ % 9) eff &@S",
        "action go (#E: set of nat) pre $ = @E eff &@S", "action go (#E: set of nat) pre $ <= @E eff &sparse := $",
        "action go (#E: Smalls) pre &@B eff few -= $", "action go (#P: Point) pre $ isin @O eff points -= {$}",
    ]),
];

pub struct Writer<'a> {
    rng: &'a mut Rng,
    /// The kinds and the numbers of the variables that have been declared, and whether each is in scope.
    variables: Vec<(char, usize, bool)>,
    declared: usize,
}

impl<'a> Writer<'a> {
    pub fn new(rng: &'a mut Rng) -> Self {
        Self { rng, variables: Vec::new(), declared: 0 }
    }

    /// A model in which any state is initial.
    pub fn model(&mut self) -> String {
        format!("{PRELUDE}  {}\n  {}\nend automaton", self.phrase('T', 4), self.phrase('T', 2))
    }

    /// A condition that may read the `nat` called `v0`.
    pub fn condition(&mut self) -> String {
        self.variables.push(('N', 0, true));
        self.phrase('B', 3)
    }

    fn phrase(&mut self, kind: char, depth: usize) -> String {
        let &(_, leaves, others) = GRAMMAR.iter().find(|rule| rule.0 == kind).expect("a known kind");
        let is_leaf = !leaves.is_empty() && (depth == 0 || self.rng.u8(..5) == 0);
        let own: Vec<_> =
            self.variables.iter().filter(|&&(own, _, in_scope)| own == kind && in_scope).collect();
        if is_leaf
            && self.rng.bool()
            && let Some((_, number, _)) = self.rng.choice(own)
        {
            return format!("v{number}");
        }
        let template = self.rng.choice(if is_leaf { leaves } else { others }).expect("a template");
        let (outer, mut text, mut symbols) =
            (self.variables.len(), String::new(), template.chars().peekable());
        // Variables are numbered ahead, since a comprehension names its own before it declares it.
        let mut next = self.declared + 1;
        self.declared += template.matches('#').count();
        while let Some(symbol) = symbols.next() {
            let latest = |back: usize| self.variables[self.variables.len() - back].1;
            match (symbol, symbols.next_if(|kind| "@#".contains(symbol) && kind.is_ascii_uppercase())) {
                ('@', Some(kind)) => text += &self.phrase(kind, depth.saturating_sub(1)),
                ('#', kind) => {
                    text += &format!("v{next}");
                    self.variables.extend(kind.map(|kind| (kind, next, false)));
                    next += usize::from(kind.is_some());
                }
                ('&', _) => self.variables[outer..].iter_mut().for_each(|variable| variable.2 = true),
                ('$', _) => text += &format!("v{}", latest(1)),
                ('?', _) => text += &format!("v{}", latest(2)),
                _ => text.push(symbol),
            }
        }
        self.variables.truncate(outer);
        text
    }
}
