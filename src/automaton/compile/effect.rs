//! The ways through an effect. Branches are merged again unless they choose.

use super::bag::{Entry, one_by_one};
use super::binder::Order;
use super::circuit::{ONE, Wire, ZERO};
use super::compiler::{Attempt, Compiler};
use super::term::{Form, Term, Variant, select_each};
use crate::automaton::Statement;
use crate::data::{Binder, Expr, ExprKind, VariableId};
use crate::stack::with_room;

/// One way in which an action has gone so far.
#[derive(Clone)]
pub struct Run {
    /// The states in which it goes this way.
    pub enabled: Wire,
    /// Counts only in those states, and so need not be computed in others.
    pub fault: Wire,
    pub state: Vec<Term>,
    pub locals: Vec<(VariableId, Attempt)>,
}

impl Compiler<'_> {
    /// Does `work` with the variables of `run`. If that always fails, the run must be dropped.
    pub fn during<T>(&mut self, run: &mut Run, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut exchange = |this: &mut Self| {
            std::mem::swap(&mut this.state, &mut run.state);
            std::mem::swap(&mut this.locals, &mut run.locals);
            std::mem::swap(&mut this.fault, &mut run.fault);
        };
        exchange(self);
        let result = work(self);
        exchange(self);
        if result.is_none() {
            self.settle(run);
        }
        result
    }

    /// Makes the faults of `run` count, whatever becomes of it.
    fn settle(&mut self, run: &mut Run) {
        self.fail_where(run.enabled, std::mem::replace(&mut run.fault, ZERO));
    }

    /// `run` in the states where `condition` holds, if there may be any.
    fn fork(&mut self, run: &Run, condition: Wire) -> Option<Run> {
        let enabled = self.circuit.and(run.enabled, condition);
        self.spend(1 + run.state.len() + run.locals.len())?;
        (enabled != ZERO).then(|| Run { enabled, ..run.clone() })
    }

    /// Goes on from `run` with more variables, where they are `present` and meet `condition`.
    pub fn choice(
        &mut self,
        run: &Run,
        bindings: Vec<(VariableId, Term)>,
        present: Wire,
        condition: &Expr,
    ) -> Option<Run> {
        let mut chosen = self.fork(run, present)?;
        chosen.locals.extend(bindings.into_iter().map(|(variable, term)| (variable, Attempt::sound(term))));
        let holds = self.during(&mut chosen, |this| this.number(condition))?;
        self.settle(&mut chosen);
        chosen.enabled = self.circuit.and(chosen.enabled, holds);
        (chosen.enabled != ZERO).then_some(chosen)
    }

    /// All the ways in which `run` gets through `block`, in the interpreter's order.
    pub fn block(&mut self, block: &[Statement], run: Run) -> Vec<Run> {
        self.in_turn(block, run, |this, statement, run| {
            with_room(|| this.statement(statement, run)).unwrap_or_default()
        })
    }

    fn in_turn<Stage>(
        &mut self,
        stages: &[Stage],
        run: Run,
        step: impl Fn(&mut Self, &Stage, Run) -> Vec<Run>,
    ) -> Vec<Run> {
        let (outer, mut runs) = (run.locals.len(), vec![run]);
        for stage in stages {
            runs = runs.into_iter().flat_map(|run| step(self, stage, run)).collect();
        }
        runs.iter_mut().for_each(|run| run.locals.truncate(outer));
        runs
    }

    fn statement(&mut self, statement: &Statement, mut run: Run) -> Option<Vec<Run>> {
        match statement {
            Statement::Assign { target, value } => self.during(&mut run, |this| {
                let value = this.term_in(value, this.definitions.type_of(target))?;
                this.assign(target, value)
            })?,
            Statement::Let(binding) => {
                let value = self.during(&mut run, |this| this.term(&binding.value))?;
                run.locals.push((binding.variable, Attempt::sound(value)));
            }
            Statement::If { condition, then, otherwise } => {
                let holds = self.during(&mut run, |this| this.number(condition))?;
                return Some(self.either_way(&run, holds, [then, otherwise]));
            }
            Statement::For { binder, body } => {
                let members = self.during(&mut run, |this| this.members(binder, None, Order::Listed))?;
                let (rounds, outer) = (one_by_one(members, &mut self.circuit), run.locals.len());
                return Some(self.in_turn(&rounds, run, |this, round, mut run| {
                    run.locals.truncate(outer);
                    run.locals.push((binder.variable, Attempt::sound(round.element.clone())));
                    this.either_way(&run, round.count, [body, &[]])
                }));
            }
            Statement::Choose { binder, condition } => return self.choose(binder, condition, run),
            Statement::Either(blocks) => {
                let ways =
                    blocks.iter().filter_map(|block| self.fork(&run, ONE).map(|run| self.block(block, run)));
                return Some(ways.flatten().collect());
            }
        }
        Some(vec![run])
    }

    /// Takes `run` through the first block where `condition` holds, and through the second elsewhere.
    fn either_way(&mut self, run: &Run, condition: Wire, blocks: [&[Statement]; 2]) -> Vec<Run> {
        let (mut ends, mut is_plain) = (Vec::new(), true);
        for (holds, block) in [condition, self.circuit.not(condition)].into_iter().zip(blocks) {
            let Some(start) = self.fork(run, holds) else { continue };
            let (enabled, own) = (start.enabled, self.block(block, start));
            is_plain &= matches!(&own[..], [end] if end.enabled == enabled);
            ends.extend(own);
        }
        if is_plain && let [then, otherwise] = &mut ends[..] {
            then.state = select_each(condition, &then.state, &otherwise.state, &mut self.circuit);
            then.fault = self.circuit.select(condition, then.fault, otherwise.fault);
            then.enabled = run.enabled;
            ends.pop();
        }
        ends
    }

    fn choose(&mut self, binder: &Binder, condition: &Expr, mut run: Run) -> Option<Vec<Run>> {
        let members =
            self.during(&mut run, |this| this.members(binder, Some((condition, true)), Order::Distinct))?;
        self.settle(&mut run);
        let choice =
            |Entry { count, element }| self.choice(&run, vec![(binder.variable, element)], count, condition);
        Some(members.into_iter().filter_map(choice).collect())
    }

    fn assign(&mut self, target: &Expr, value: Term) -> Option<()> {
        match &target.kind {
            ExprKind::Variable(variable) => {
                let position = self.variables.iter().position(|own| own == variable);
                self.state[position.expect("only the state is assigned")] = value;
                Some(())
            }
            ExprKind::Index(ty, parts) => {
                let whole = self.term(&parts[0])?;
                let (list, position) = (whole.list(), self.position(*ty, &parts[1])?);
                self.element_at(list, position)?;
                let changed = list.set(position, &value, &mut self.circuit);
                self.assign(&parts[0], Term::List(changed))
            }
            ExprKind::Field(ty, record, name) => {
                let whole = self.term(record)?;
                self.field(*ty, &whole, name)?;
                let (Variant { tag, forms }, constructors) =
                    (whole.variant(), self.definitions.constructors(*ty));
                let forms = forms.iter().cloned().map(|mut form: Form| {
                    if let Some(position) = constructors[form.tag as usize].position(name) {
                        form.fields[position] = value.clone();
                    }
                    form
                });
                self.assign(record, Term::Variant(Variant { tag: *tag, forms: forms.collect() }))
            }
            _ => unreachable!("only a part of a variable is assigned"),
        }
    }
}
