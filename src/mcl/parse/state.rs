//! State formulas and expressions.

use super::{Builder, Chain, Pair, Result, Rule, reader};
use crate::data::syntax::{Level, Mistake, Name, Operands, TermKind, TreeBuilder};
use crate::mcl::formula::{Junction, Relation, Sign};
use crate::mcl::reach::Reach;
use crate::mcl::syntax::{Arm, Case, If, Modality, State, StateForm};
use crate::support::pairs::{bytes, child, children, optional};

/// The rules that can be the body of a branch.
const BODIES: [Rule; 3] = [Rule::expression, Rule::regular, Rule::sequence];

/// What makes all of the operand before it one that is borrowed from the notation of models.
const BORROWED_SUFFIXES: &[Rule] = &[Rule::selection, Rule::matching];

impl Operands<Builder<'_>> for StateForm {
    fn operand(builder: &mut Builder<'_>, first: Pair<'_>, chain: &mut Chain<'_>) -> Result<State> {
        let start = bytes(&first).start;
        let is_primary =
            matches!(first.as_rule(), Rule::group | Rule::name | Rule::collection | Rule::aggregate);
        let mut operand = match first.as_rule() {
            _ if is_primary && take_borrowed_suffixes(chain) => builder.borrowed(start, chain),
            Rule::collection | Rule::aggregate => builder.borrowed(start, chain),
            Rule::possibility | Rule::weak_possibility => builder.modality(&first, Junction::Or, chain),
            Rule::necessity | Rule::weak_necessity => builder.modality(&first, Junction::And, chain),
            Rule::fixpoint => builder.fixpoint(&first, chain),
            Rule::quantifier => builder.quantifier(&first, chain),
            Rule::group => builder.state(&child(&first, Rule::expression)),
            Rule::name => builder.call(&first, chain),
            Rule::looping | Rule::saturation => builder.obsolete_looping(&first),
            Rule::state_let | Rule::state_if | Rule::state_case => builder.state_block(&first),
            Rule::probability => builder.probability(&first),
            _ => builder.literal(&first),
        }?;
        while chain.take_any(&[Rule::kw_of]).is_some() {
            let kind = TermKind::Of(Box::new(operand), builder.ty(&chain.take())?);
            operand = builder.node(kind, start..chain.position, 1)?;
        }
        match chain.take_any(BORROWED_SUFFIXES) {
            Some(suffix) => Err(Mistake::new(builder.span(&suffix), "this is not expected here")
                .help("only a name or a value in parentheses has elements or fields, or is matched by `is`")
                .help("two formulas are joined by a connective, such as `and`")),
            None => Ok(operand),
        }
    }
}

/// Takes the borrowed suffixes that come next, with any arguments before them. Says whether there are some.
fn take_borrowed_suffixes(chain: &mut Chain<'_>) -> bool {
    let next = chain.ahead().map(Pair::as_rule).find(|&rule| rule != Rule::arguments);
    let found = next.is_some_and(|rule| BORROWED_SUFFIXES.contains(&rule));
    if found {
        chain.take_any(&[Rule::arguments]);
        while chain.take_any(BORROWED_SUFFIXES).is_some() {}
    }
    found
}

impl Builder<'_> {
    pub(super) fn state(&mut self, pair: &Pair<'_>) -> Result<State> {
        self.chain(pair)
    }

    /// The expressions among the children of `pair`.
    pub(super) fn states(&mut self, pair: &Pair<'_>) -> Result<Vec<State>> {
        children(pair, [Rule::expression]).map(|expression| self.state(&expression)).collect()
    }

    pub(super) fn arguments(&mut self, pair: Option<Pair<'_>>) -> Result<Vec<State>> {
        pair.map_or(Ok(Vec::new()), |arguments| self.states(&arguments))
    }

    /// The operand from `start` to the position of `chain`, which the parser of models reads.
    fn borrowed(&mut self, start: usize, chain: &Chain<'_>) -> Result<State> {
        let (phrase, mentions) = reader(self.expansion, start..chain.position).lone_expression()?;
        self.form(StateForm::Borrowed(phrase, mentions), start..chain.position, 1)
    }

    fn call(&mut self, name: &Pair<'_>, chain: &mut Chain<'_>) -> Result<State> {
        let arguments = self.arguments(chain.take_any(&[Rule::arguments]))?;
        self.node(TermKind::Name(self.name(name), arguments), bytes(name).start..chain.position, 1)
    }

    fn modality(&mut self, pair: &Pair<'_>, junction: Junction, chain: &mut Chain<'_>) -> Result<State> {
        let weak = matches!(pair.as_rule(), Rule::weak_possibility | Rule::weak_necessity);
        let modality =
            Modality { junction, weak, path: self.path(&child(pair, Rule::regular))?, span: self.span(pair) };
        let endless = if junction == Junction::Or { "@" } else { "-|" };
        let form = if chain.peek().is_some_and(|next| next.as_str().trim_end() == endless) {
            chain.take();
            StateForm::Looping(modality)
        } else {
            StateForm::Modality(modality, self.climb(chain, Level::Prefix)?)
        };
        self.form(form, bytes(pair).start..chain.position, 1)
    }

    /// `@ (R)`. Any other `@` or `-|` that gets here lacks its modality.
    fn obsolete_looping(&mut self, pair: &Pair<'_>) -> Result<State> {
        let span = self.span(pair);
        let Some(regular) = optional(pair, Rule::regular) else {
            return Err(Mistake::new(
                span,
                format!("`{}` does not follow its modality", pair.as_str().trim_end()),
            )
            .help("`< R > @` says that R can repeat for ever, and `[ R ] -|` that it cannot"));
        };
        self.warnings
            .add(Mistake::warning("obsolete-looping", span, "`@ (R)` is obsolete").help("write `< R > @`"));
        let modality = Modality { junction: Junction::Or, weak: false, path: self.path(&regular)?, span };
        self.form(StateForm::Looping(modality), bytes(pair), 1)
    }

    fn probability(&mut self, pair: &Pair<'_>) -> Result<State> {
        let path = self.path(&child(pair, Rule::regular))?;
        let form = StateForm::Probability {
            paths: Modality { junction: Junction::Or, weak: false, path, span: self.span(pair) },
            relation: Relation::written(child(pair, Rule::relation).as_str())
                .expect("the grammar lists them"),
            printed: optional(pair, Rule::query).is_some(),
            bound: self.state(&child(pair, Rule::expression))?,
        };
        self.form(form, bytes(pair), 1)
    }

    fn fixpoint(&mut self, pair: &Pair<'_>, chain: &mut Chain<'_>) -> Result<State> {
        let sign = if optional(pair, Rule::kw_mu).is_some() { Sign::Mu } else { Sign::Nu };
        let (name, parameters) = (self.name(&child(pair, Rule::name)), self.definitions(pair)?);
        let bound = parameters.iter().flat_map(|parameter| &parameter.declaration.names).chain([&name]);
        let body = self.binder_body(pair, bound, chain)?;
        self.form(StateForm::Fixpoint(sign, name, parameters, body), bytes(pair).start..chain.position, 1)
    }

    fn quantifier(&mut self, pair: &Pair<'_>, chain: &mut Chain<'_>) -> Result<State> {
        let junction = if optional(pair, Rule::kw_exists).is_some() { Junction::Or } else { Junction::And };
        let (domains, variables) = self.domains(pair)?;
        let body =
            self.binder_body(pair, domains.iter().flat_map(|domain| &domain.declaration.names), chain)?;
        self.form(
            StateForm::Quantifier(junction, domains, body),
            bytes(pair).start..chain.position,
            variables,
        )
    }

    fn binder_body<'n>(
        &mut self,
        binder: &Pair<'_>,
        bound: impl Iterator<Item = &'n Name>,
        chain: &mut Chain<'_>,
    ) -> Result<State> {
        let (start, body_start) = (bytes(binder).start, chain.start());
        if self.extended.contains(&start) {
            return self.climb(chain, Level::Whole);
        }
        let first = chain.peek().map(|first| (first.as_rule(), bytes(first).end));
        let body = self.climb(chain, Level::Prefix)?;
        if chain.peek().is_some() {
            let rest = chain.position..chain.end;
            self.reaches.extend(bound.map(|name| Reach {
                name: name.text.clone(),
                binder: start,
                rest: rest.clone(),
            }));
            let is_clear = match first {
                // Of several binders in a row, the last one's body counts.
                Some((Rule::fixpoint | Rule::quantifier, _)) => true,
                Some((
                    Rule::group | Rule::state_let | Rule::state_if | Rule::state_case | Rule::probability,
                    end,
                )) => end == rest.start,
                _ => false,
            };
            if !is_clear {
                self.doubt(start..rest.end, body_start..rest.start, body_start..rest.end);
            }
        }
        Ok(body)
    }

    fn state_block(&mut self, pair: &Pair<'_>) -> Result<State> {
        let (form, levels) = match pair.as_rule() {
            Rule::state_if => {
                self.conditional(pair, Self::state).map(|(form, levels)| (StateForm::If(form), levels))?
            }
            Rule::state_case => {
                self.case(pair, Self::state).map(|(form, levels)| (StateForm::Case(form), levels))?
            }
            _ => (StateForm::Let(self.definitions(pair)?, self.state(&child(pair, Rule::expression))?), 1),
        };
        self.form(form, bytes(pair), levels)
    }

    /// An `if`, and how many levels its branches will make.
    pub(super) fn conditional<Body>(
        &mut self,
        pair: &Pair<'_>,
        body: fn(&mut Self, &Pair<'_>) -> Result<Body>,
    ) -> Result<(If<Body>, usize)> {
        let (mut branches, mut otherwise) = (Vec::new(), None);
        let mut parts = children(pair, BODIES);
        while let Some(part) = parts.next() {
            match parts.next() {
                Some(branch) => branches.push((self.state(&part)?, body(self, &branch)?)),
                None => otherwise = Some(body(self, &part)?),
            }
        }
        let levels = branches.len();
        Ok((If { branches, otherwise }, levels))
    }

    /// A `case`, and how many levels its arms will make.
    pub(super) fn case<Body>(
        &mut self,
        pair: &Pair<'_>,
        body: fn(&mut Self, &Pair<'_>) -> Result<Body>,
    ) -> Result<(Case<Body>, usize)> {
        let subject = self.state(&child(pair, Rule::expression))?;
        let mut arms = Vec::new();
        for arm in children(pair, [Rule::state_arm, Rule::regular_arm]) {
            let (pattern, guard) = (self.pattern(&child(&arm, Rule::pattern))?, self.guard(&arm)?);
            let branch = children(&arm, BODIES).next().expect("an arm has a body");
            arms.push(Arm { pattern, guard, body: body(self, &branch)? });
        }
        let levels = arms.len();
        Ok((Case { subject, arms }, levels))
    }
}
