//! The operands of expressions, and patterns.

use super::{Pair, Reader, Result, Rule};
use crate::data::notation::{Bracket, Form, Guarded, Named, PatternPhrase, Phrase, TypeForm, TypePhrase};
use crate::data::syntax::{Chain, Level, Mistake, Operands, TermKind, TreeBuilder};
use crate::support::pairs::{bytes, child, children, first, optional};

/// What follows an operand and binds more tightly than any operator.
const SUFFIXES: &[Rule] = &[Rule::index, Rule::field, Rule::kw_of];

impl Operands<Reader<'_>> for Form {
    fn operand(reader: &mut Reader<'_>, item: Pair<'_>, chain: &mut Chain<'_, Rule>) -> Result<Phrase> {
        let start = bytes(&item).start;
        let mut operand = match item.as_rule() {
            Rule::quantifier => return reader.quantifier(&item, chain),
            Rule::name => {
                let arguments = chain.take_any(&[Rule::arguments]);
                let arguments = arguments.map_or(Ok(Vec::new()), |arguments| reader.phrases(&arguments))?;
                reader.node(TermKind::Name(reader.name(&item), arguments), start..chain.position, 1)?
            }
            _ => reader.primary(&item)?,
        };
        while let Some(suffix) = chain.take_any(SUFFIXES) {
            let form = match suffix.as_rule() {
                Rule::index => Self::Index(operand, reader.inner(&suffix)?),
                Rule::field => Self::Field(operand, reader.name(&first(&suffix))),
                _ => {
                    let name = reader.name(&chain.take());
                    Self::Cast(operand, TypePhrase { span: name.span, kind: TypeForm::Named(name) })
                }
            };
            operand = reader.form(form, start..chain.position, 1)?;
        }
        Ok(operand)
    }

    /// `is P` binds like a comparison.
    fn postfix(
        reader: &mut Reader<'_>,
        mut subject: Phrase,
        start: usize,
        floor: Level,
        chain: &mut Chain<'_, Rule>,
    ) -> Result<Phrase> {
        while floor < Level::Comparison
            && let Some(matching) = chain.take_any(&[Rule::matching])
        {
            let pattern = reader.pattern(&child(&matching, Rule::pattern))?;
            subject = reader.form(Self::Is(subject, pattern), start..chain.position, 1)?;
        }
        match chain.take_any(SUFFIXES) {
            Some(suffix) => Err(Mistake::new(reader.span(&suffix), "a pattern cannot compute a value")
                .help("compare with `=`, as in `x = a[i]`")),
            None => Ok(subject),
        }
    }
}

impl Reader<'_> {
    pub fn phrase(&mut self, pair: &Pair<'_>) -> Result<Phrase> {
        self.chain(pair)
    }

    /// The expressions among the children of `pair`.
    pub fn phrases(&mut self, pair: &Pair<'_>) -> Result<Vec<Phrase>> {
        children(pair, [Rule::expression]).map(|expression| self.phrase(&expression)).collect()
    }

    /// The first expression among the children of `pair`.
    pub fn inner(&mut self, pair: &Pair<'_>) -> Result<Phrase> {
        self.phrase(&child(pair, Rule::expression))
    }

    pub fn guard(&mut self, pair: &Pair<'_>) -> Result<Option<Phrase>> {
        optional(pair, Rule::guard).map(|guard| self.inner(&guard)).transpose()
    }

    fn primary(&mut self, pair: &Pair<'_>) -> Result<Phrase> {
        let (form, levels) = match pair.as_rule() {
            Rule::group => return self.inner(pair),
            Rule::square => (self.collection(pair, Bracket::Square)?, 1),
            Rule::curly => (self.collection(pair, Bracket::Curly)?, 1),
            Rule::if_value => {
                let mut parts = self.phrases(pair)?.into_iter();
                let last = parts.next_back().expect("the grammar requires `else`");
                let branches: Vec<_> = std::iter::from_fn(|| parts.next().zip(parts.next())).collect();
                let levels = branches.len();
                (Form::If(branches, last), levels)
            }
            Rule::let_value => {
                let definitions = self.definitions(pair)?;
                let levels = definitions.len() + 1;
                (Form::Let(definitions, self.inner(pair)?), levels)
            }
            Rule::case_value => {
                let arms =
                    children(pair, [Rule::value_arm]).map(|arm| Ok((self.guarded(&arm)?, self.inner(&arm)?)));
                let arms = arms.collect::<Result<Vec<_>>>()?;
                let levels = arms.len() + 2;
                (Form::Case(self.inner(pair)?, arms), levels)
            }
            _ => return self.literal(pair),
        };
        self.form(form, bytes(pair), levels)
    }

    fn collection(&mut self, pair: &Pair<'_>, bracket: Bracket) -> Result<Form> {
        let Some(binder) = optional(pair, Rule::binder) else {
            return Ok(Form::Collection(bracket, self.phrases(pair)?));
        };
        let (element, binder, filter) = (self.inner(pair)?, self.binder(&binder)?, self.guard(pair)?);
        Ok(Form::Comprehension { bracket, element, binder, filter })
    }

    /// The definitions of a `let`.
    pub fn definitions(&mut self, pair: &Pair<'_>) -> Result<Vec<Named>> {
        let named = |named: Pair<'_>| {
            let ty = optional(&named, Rule::ty).map(|ty| self.ty(&ty)).transpose()?;
            Ok(Named { name: self.name(&first(&named)), ty, value: self.inner(&named)? })
        };
        children(pair, [Rule::named]).map(named).collect()
    }

    /// The pattern and the guard of a branch of a `case`.
    pub fn guarded(&mut self, arm: &Pair<'_>) -> Result<Guarded> {
        Ok(Guarded { pattern: self.pattern(&first(arm))?, guard: self.guard(arm)? })
    }

    fn pattern(&mut self, pair: &Pair<'_>) -> Result<PatternPhrase> {
        let head = first(pair);
        Ok(match head.as_rule() {
            Rule::kw_any => PatternPhrase::Any,
            Rule::name => PatternPhrase::Name(self.name(&head), self.patterns(pair)?),
            Rule::seq_pattern => {
                let rest = optional(&head, Rule::rest).map(|rest| self.patterns(&rest)).transpose()?;
                let rest = rest.map(|mut rest| Box::new(rest.pop().unwrap_or(PatternPhrase::Any)));
                PatternPhrase::Seq(self.patterns(&head)?, rest, self.span(&head))
            }
            _ => PatternPhrase::Literal(self.phrase(pair)?),
        })
    }

    fn patterns(&mut self, pair: &Pair<'_>) -> Result<Vec<PatternPhrase>> {
        children(pair, [Rule::pattern])
            .map(|part| self.subtree(bytes(&part).start, |this| this.pattern(&part)))
            .collect()
    }
}
