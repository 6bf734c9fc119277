//! mist's `.spec`: each place is a `nat`, and the rules are the actions `t1`, `t2` and so on.

use std::collections::BTreeMap;

use pest::Parser as _;

use super::{Names, add_state_variable, forbid, junction, number, span, syntax_error};
use crate::automaton::{Action, Model, Statement};
use crate::data::syntax::Mistake;
use crate::data::{Binding, Expr, ExprKind, Function, Type, Value, VariableId};
use crate::source::Span;
use crate::support::pairs::{child, children, optional};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/spec.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// Fills in `model`, and returns the warnings. The file's `invariants` are not used: they can be wrong, and
/// the search finds those that it needs.
pub fn import(text: &str, model: &mut Model) -> Result<Vec<Mistake>, Mistake> {
    let sections = Grammar::parse(Rule::net, text).map_err(|error| syntax_error(text, &error, describe))?;
    let mut net = Net { model, places: Names::new("variable"), warnings: Vec::new() };
    for section in sections {
        match section.as_rule() {
            Rule::declarations => section.into_inner().try_for_each(|name| {
                net.places.declare(
                    &name,
                    add_state_variable(net.model, name.as_str(), Type::Nat, None, span(&name)),
                )
            })?,
            Rule::transitions => {
                section.into_inner().try_for_each(|transition| net.transition(&transition))?
            }
            Rule::conjunction => net.initially(&section)?,
            Rule::targets => {
                let target =
                    |target: Pair<'_>| Ok(junction(Function::And, net.conjuncts(&target)?, span(&target)));
                let targets =
                    children(&section, [Rule::conjunction]).map(target).collect::<Result<_, Mistake>>()?;
                forbid(net.model, targets, span(&section));
            }
            _ => {}
        }
    }
    Ok(net.warnings)
}

fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::at_least => "`>=`",
        Rule::prime => "`'`",
        Rule::plus => "`+`",
        Rule::minus => "`-`",
        Rule::open => "`[`",
        Rule::close => "`]`",
        Rule::constraint | Rule::conjunction | Rule::transition | Rule::targets => {
            "a constraint such as `x >= 1`"
        }
        Rule::equals => "`=`",
        Rule::number => "a number",
        Rule::EOI => "the end of the file",
        _ => return None,
    })
}

fn natural(number: u64, span: Span) -> Expr {
    Expr::constant(Value::Nat(number), span)
}

/// The sum of at least one term, as a tree that stays shallow.
fn sum(mut terms: Vec<Expr>, span: Span) -> Expr {
    if terms.len() == 1 {
        return terms.remove(0);
    }
    let later = terms.split_off(terms.len() / 2);
    Expr::apply(Function::Add, vec![sum(terms, span), sum(later, span)], span)
}

struct Net<'a, 'm> {
    model: &'m mut Model,
    places: Names<'a, VariableId>,
    warnings: Vec<Mistake>,
}

impl Net<'_, '_> {
    fn conjuncts(&self, conjunction: &Pair<'_>) -> Result<Vec<Expr>, Mistake> {
        let mut conjuncts = Vec::new();
        for constraint in children(conjunction, [Rule::constraint]) {
            let Some(name) = optional(&constraint, Rule::name) else { continue };
            let (place, span) = (*self.places.find(&name)?, span(&constraint));
            let relations = match optional(&constraint, Rule::equals) {
                Some(_) => &[Function::Equal][..],
                None => &[Function::GreaterOrEqual, Function::LessOrEqual],
            };
            for (&relation, bound) in relations.iter().zip(children(&constraint, [Rule::number])) {
                conjuncts.push(Expr::apply(
                    relation,
                    vec![Expr::variable(place, span), natural(number(&bound)?, span)],
                    span,
                ));
            }
        }
        Ok(conjuncts)
    }

    fn initially(&mut self, conjunction: &Pair<'_>) -> Result<(), Mistake> {
        for conjunct in self.conjuncts(conjunction)? {
            // The places are the first variables, so each has its own position in the state.
            if let ExprKind::Apply(Function::Equal, operands) = &conjunct.kind
                && let ExprKind::Variable(place) = operands[0].kind
                && let initial @ None = &mut self.model.state[place.index()].initial
            {
                *initial = Some(operands[1].clone());
            } else {
                self.model.initially.push(conjunct);
            }
        }
        Ok(())
    }

    fn transition(&mut self, transition: &Pair<'_>) -> Result<(), Mistake> {
        let mut updates = BTreeMap::new();
        for update in children(transition, [Rule::update]) {
            let name = child(&update, Rule::name);
            if let Some(earlier) = updates.insert(*self.places.find(&name)?, update) {
                let title =
                    format!("the rule updates `{}` again, so this update has no effect", name.as_str());
                self.warnings.push(Mistake::warning("repeated-update", span(&earlier), title));
            }
        }
        let mut guards = self.conjuncts(&child(transition, Rule::conjunction))?;
        // The updates are simultaneous: all values are named before the first is assigned.
        let (mut effect, mut assignments) = (Vec::new(), Vec::new());
        for (place, update) in updates {
            let (value, span) = (self.value(&update, &mut guards)?, span(&update));
            let variable = self.model.definitions.add_variable("new", Type::Nat);
            effect.push(Statement::Let(Binding { variable, value }));
            assignments.push(Statement::Assign {
                target: Expr::variable(place, span),
                value: Expr::variable(variable, span),
            });
        }
        effect.append(&mut assignments);
        let (name, span) = (format!("t{}", self.model.actions.len() + 1), span(transition));
        let precondition = junction(Function::And, guards, span);
        self.model.actions.push(Action {
            name,
            hidden: false,
            parameters: Vec::new(),
            precondition,
            effect,
            span,
        });
        Ok(())
    }

    /// The right side of `update`. A rule does not fire where that is negative, which adds to its `guards`.
    fn value(&self, update: &Pair<'_>, guards: &mut Vec<Expr>) -> Result<Expr, Mistake> {
        let (span, mut added, mut taken, mut is_negative) = (span(update), Vec::new(), 0, false);
        for term in update.clone().into_inner().skip(1) {
            match term.as_rule() {
                Rule::name => added.push(Expr::variable(*self.places.find(&term)?, span)),
                Rule::number if is_negative => taken += number(&term)?,
                Rule::number => added.push(natural(number(&term)?, span)),
                sign => is_negative = sign == Rule::minus,
            }
        }
        if taken == 0 {
            return Ok(sum(added, span));
        }
        let operands = vec![sum(added, span), natural(taken, span)];
        guards.push(Expr::apply(Function::GreaterOrEqual, operands.clone(), span));
        Ok(Expr::apply(Function::Subtract, operands, span))
    }
}
