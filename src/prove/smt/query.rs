//! A query to the solver, in SMT-LIB.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use super::{BoundVar, Smt, SmtNode, SmtOp, Sort};
use crate::base::stack::with_room;

/// Closed formulas that contradict each other if the claim in question is valid.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub assertions: Vec<Smt>,
    /// More assertions, each with a number by which a refutation says that it needed it.
    pub hypotheses: Vec<(usize, Smt)>,
    /// Terms whose values may be asked for.
    pub observed: Vec<Smt>,
    /// Whether it unfolds a recursion. Matching then runs away, unless its depth has a low limit.
    pub unfolds: bool,
}

impl Query {
    /// Whether it takes no solver to refute it.
    pub fn is_trivial(&self) -> bool {
        self.assertions.iter().any(|assertion| assertion.is(false))
    }

    pub fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Smt> {
        self.assertions.iter_mut().chain(self.hypotheses.iter_mut().map(|(_, formula)| formula))
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Smt> {
        self.assertions.iter().chain(self.hypotheses.iter().map(|(_, formula)| formula))
    }
}

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut symbols, mut sorts) = (BTreeSet::new(), BTreeSet::new());
        for term in self.formulas().chain(&self.observed) {
            term.for_each(&mut |part| match part.node() {
                SmtNode::Apply(SmtOp::Symbol(symbol), _) => _ = symbols.insert(symbol.clone()),
                SmtNode::Apply(SmtOp::Forall(variables), _) => sorts.extend(variables.iter().map(|v| v.sort)),
                _ => {}
            });
        }
        sorts.extend(symbols.iter().map(|symbol| symbol.result));
        for sort in sorts.range(Sort::Uninterpreted(0)..) {
            writeln!(f, "(declare-sort {sort} 0)")?;
        }
        writeln!(f, "(define-fun clamp ((x Int)) Int (ite (<= x 0) 0 x))")?;
        for symbol in symbols {
            let arguments: Vec<String> = symbol.arguments.iter().map(Sort::to_string).collect();
            writeln!(f, "(declare-fun |{}| ({}) {})", symbol.name, arguments.join(" "), symbol.result)?;
        }
        for assertion in self.assertions.iter().filter(|assertion| !assertion.is(true)) {
            writeln!(f, "(assert {assertion})")?;
        }
        for (position, (number, formula)) in self.hypotheses.iter().enumerate() {
            writeln!(f, "(assert (! {formula} :named h{position}-{number}))")?;
        }
        writeln!(f, "(check-sat)")
    }
}

impl Display for Sort {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("Bool"),
            Self::Int => f.write_str("Int"),
            Self::Uninterpreted(number) => write!(f, "S{number}"),
        }
    }
}

/// Totals number their variables by position, so two that differ only in their sort can meet in one formula.
impl Display for BoundVar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "?{}{}", if self.sort == Sort::Bool { "b" } else { "" }, self.id)
    }
}

impl Display for Smt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (operator, operands) = match self.node() {
            SmtNode::Bool(truth) => return write!(f, "{truth}"),
            SmtNode::Int(number @ ..0) => return write!(f, "(- {})", number.unsigned_abs()),
            SmtNode::Int(number) => return write!(f, "{number}"),
            SmtNode::Bound(variable) => return write!(f, "{variable}"),
            SmtNode::Apply(operator, operands) => (operator, operands),
        };
        match operator {
            SmtOp::Symbol(symbol) if operands.is_empty() => return write!(f, "|{}|", symbol.name),
            SmtOp::Symbol(symbol) => write!(f, "(|{}|", symbol.name),
            SmtOp::Forall(variables) => {
                f.write_str("(forall (")?;
                variables.iter().try_for_each(|variable| write!(f, "({variable} {})", variable.sort))?;
                f.write_str(")")
            }
            SmtOp::Not => f.write_str("(not"),
            SmtOp::And => f.write_str("(and"),
            SmtOp::Or => f.write_str("(or"),
            SmtOp::If => f.write_str("(ite"),
            SmtOp::Equal => f.write_str("(="),
            SmtOp::AtMost => f.write_str("(<="),
            SmtOp::Add => f.write_str("(+"),
            SmtOp::Multiply => f.write_str("(*"),
            SmtOp::Divide => f.write_str("(div"),
            SmtOp::Remainder => f.write_str("(mod"),
            SmtOp::Clamp => f.write_str("(clamp"),
        }?;
        with_room(|| operands.iter().try_for_each(|operand| write!(f, " {operand}")))?;
        f.write_str(")")
    }
}
