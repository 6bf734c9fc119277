//! The local states of the processes of one sort, and their places.

use std::ops::Range;
use std::sync::Arc;

use crate::base::source::Span;
use crate::cover::linear::PlaceId;
use crate::cover::system::Marking;
use crate::cover::translate::{Exec, ExecError};
use crate::data::{Definitions, ExprKind, MAX_ELEMENTS, Shape, Type, Value, VariableId};

/// The most local states of one sort. An action has a rule for each, and a broadcast updates them all.
const MAX_LOCAL_STATES: usize = 1 << 12;

/// The processes of one sort. A local state is a number with a digit for each column.
#[derive(Debug)]
pub struct Population {
    pub sort: Type,
    /// The parameter that is the size of the sort.
    pub size: VariableId,
    pub columns: Vec<Column>,
    pub local_states: usize,
    /// By local state.
    pub places: Range<PlaceId>,
}

/// What one variable, or one part of it, says of each process.
#[derive(Debug)]
pub struct Column {
    name: String,
    pub variable: VariableId,
    pub kind: ColumnKind,
    /// In increasing order.
    values: Vec<Value>,
    stride: usize,
    /// By local state.
    pub cells: Arc<[Option<Value>]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    Array,
    Set,
    /// A variable that holds a process. Its column is true for at most one.
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColumnId {
    pub population: usize,
    pub position: usize,
}

/// A variable of the sort, or of a variant such as `nobody | held (Pid)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub column: ColumnId,
    /// For a variant: the cell that has its value with 0 for the process, and by constructor, the field that
    /// has the process.
    pub variant: Option<(usize, Arc<[Option<usize>]>)>,
}

impl Pointer {
    /// The selections that lead to the process in `value`, if it has one.
    fn path(&self, value: &Value) -> Option<Vec<usize>> {
        match (&self.variant, value) {
            (Some((_, fields)), Value::Constructed(value)) => {
                fields[value.tag as usize].map(|field| vec![field])
            }
            _ => Some(Vec::new()),
        }
    }

    /// The process in `value`, if it has one.
    pub fn process(&self, value: &Value) -> Option<usize> {
        let process = self.path(value)?.into_iter().fold(value, |whole, field| &whole.elements()[field]);
        process.number()?.try_into().ok()
    }

    /// `value`, with `process` in place of the one that it has.
    pub fn with_process(&self, mut value: Value, process: usize) -> Value {
        if let Some(path) = self.path(&value) {
            value.replace(&path, Value::Nat(process as u64));
        }
        value
    }

    /// `value` as a pattern, with `any` for its process.
    pub fn pattern(&self, value: &Value) -> String {
        let (Value::Constructed(whole), Some(path)) = (value, self.path(value)) else {
            return value.to_string();
        };
        let mut fields: Vec<String> = whole.fields.iter().map(Value::to_string).collect();
        path.into_iter().for_each(|field| fields[field] = "any".to_owned());
        format!("{} ({})", whole.name, fields.join(", "))
    }
}

impl Population {
    /// One without columns for each sort of unknown size that is part of one of `types`.
    pub fn all_in(definitions: &Definitions, types: impl Iterator<Item = Type>) -> Vec<Self> {
        let mut populations: Vec<Self> = Vec::new();
        for part in
            types.filter(|&ty| definitions.shape(ty).is_some()).flat_map(|ty| definitions.reachable(ty))
        {
            let sort =
                if let Some(&Shape::Array { index, .. }) = definitions.shape(part) { index } else { part };
            if let Some(Shape::Opaque { size }) = definitions.shape(sort)
                && let ExprKind::Variable(size) = size.kind
                && populations.iter().all(|known| known.sort != sort)
            {
                let places = PlaceId(0)..PlaceId(0);
                populations.push(Self { sort, size, columns: Vec::new(), local_states: 1, places });
            }
        }
        populations
    }

    /// Adds a column with these `values`, and gives its position.
    pub fn add_column(
        &mut self,
        (variable, name): (VariableId, String),
        kind: ColumnKind,
        values: Vec<Value>,
        span: Span,
    ) -> Exec<usize> {
        let stride = self.local_states;
        self.local_states *= values.len();
        if !(1..=MAX_LOCAL_STATES).contains(&self.local_states) {
            let construct = format!("a process with {} local states", self.local_states);
            return Err(ExecError::unsupported(span, construct));
        }
        self.columns.push(Column { name, variable, kind, values, stride, cells: Arc::new([]) });
        for column in &mut self.columns {
            column.cells = (0..self.local_states).map(|local| Some(column.value(local).clone())).collect();
        }
        Ok(self.columns.len() - 1)
    }

    pub fn place(&self, local: usize) -> PlaceId {
        PlaceId::new(self.places.start.index() + local)
    }

    /// The local state with these `cells`, one for each column.
    pub fn local_state<'v>(&self, cells: impl IntoIterator<Item = &'v Value>) -> usize {
        let digit =
            |column: &Column, cell| column.values.binary_search(cell).expect("a stored value is in its type");
        self.columns.iter().zip(cells).map(|(column, cell)| digit(column, cell) * column.stride).sum()
    }

    /// For each pointer, the places of which at most one has a token.
    pub fn exclusive(&self) -> impl Iterator<Item = Vec<PlaceId>> {
        self.columns.iter().filter(|column| column.kind == ColumnKind::Pointer).map(|column| {
            (0..self.local_states)
                .filter(|&local| !column.is_first(local))
                .map(|local| self.place(local))
                .collect()
        })
    }

    /// The local state of each process that `marking` has, unless they are too many.
    pub fn processes(&self, marking: &Marking) -> Option<Vec<usize>> {
        let counts = (0..self.local_states).map(|local| (local, marking.count(self.place(local)) as usize));
        let all = counts.flat_map(|(local, count)| std::iter::repeat_n(local, count));
        Some(all.take(MAX_ELEMENTS + 1).collect::<Vec<_>>()).filter(|all| all.len() <= MAX_ELEMENTS)
    }

    /// The column at `position` for those [processes](Self::processes), as an array or as a set.
    pub fn decode(&self, position: usize, marking: &Marking) -> Option<Value> {
        let (column, locals) = (&self.columns[position], self.processes(marking)?.into_iter());
        Some(match column.kind {
            ColumnKind::Array => Value::Array(locals.map(|local| column.value(local).clone()).collect()),
            ColumnKind::Set | ColumnKind::Pointer => {
                let members = locals.zip(0..).filter(|&(local, _)| !column.is_first(local));
                Value::Set(members.map(|(_, process)| Value::Nat(process)).collect())
            }
        })
    }

    /// By place: what it counts, as an expression.
    pub fn names(&self, definitions: &Definitions) -> impl Iterator<Item = String> {
        (0..self.local_states).map(move |local| {
            let conditions: Vec<_> = self.columns.iter().map(|column| column.condition(local)).collect();
            format!("(count p: {} . ({}))", definitions.show_type(self.sort), conditions.join(" and "))
        })
    }
}

impl Column {
    pub fn value(&self, local: usize) -> &Value {
        &self.values[local / self.stride % self.values.len()]
    }

    /// Whether the cell of `local` has the least value, which is `false` for a set or a pointer.
    pub fn is_first(&self, local: usize) -> bool {
        (local / self.stride).is_multiple_of(self.values.len())
    }

    fn condition(&self, local: usize) -> String {
        let (name, not) = (&self.name, if self.is_first(local) { "not " } else { "" });
        match (self.kind, self.value(local)) {
            (ColumnKind::Array, Value::Bool(_)) => format!("{not}{name}[p]"),
            (ColumnKind::Array, value) => format!("{name}[p] = {value}"),
            (ColumnKind::Set, _) => format!("{not}p isin {name}"),
            (ColumnKind::Pointer, _) => format!("{not}{name} has p"),
        }
    }
}
