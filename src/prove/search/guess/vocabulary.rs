//! The terms from which guesses are made. All come from the model's types and text.

use hashbrown::HashMap;

use super::atoms::GuessAtom;
use crate::data::{
    Definitions, Expr, ExprKind, Function, Pattern, Quantifier, Shape, Type, Value, VariableId,
};
use crate::model::plts::Model;
use crate::prove::expr::{self, apply, constant, is_few, unplaced, variable};

const MAX_VARIABLES: usize = 4;
const MAX_TERMS: usize = 120;
const MAX_TUPLES: usize = 16;

/// An expression that guesses may compare. It reads the state, and perhaps some of the quantified variables.
pub struct GuessTerm {
    pub expr: Expr,
    pub ty: Type,
    /// Positions in [`Vocabulary::variables`].
    pub variables: Vec<usize>,
    /// The solver is slow with these.
    pub has_totals: bool,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Constant,
    Variable,
    Stored,
    /// The size of something.
    Size,
    /// How many cells of an array have some value.
    CellCount,
    /// How often one value is in a bag or a sequence.
    Occurrences,
}

#[derive(Default)]
pub struct Vocabulary {
    /// A guess holds for all their values.
    pub variables: Vec<VariableId>,
    pub terms: Vec<GuessTerm>,
    pub atoms: Vec<GuessAtom>,
    by_text: HashMap<(String, Type), usize>,
}

impl GuessTerm {
    /// Whether it is a natural number that a sum may include.
    pub fn is_quantity(&self, definitions: &Definitions) -> bool {
        definitions.base(self.ty) == Type::Nat && !matches!(self.role, Role::Constant | Role::Variable)
    }
}

impl Vocabulary {
    /// Adds the variables to the definitions of `model`.
    pub fn new(model: &mut Model, claims: &[&Expr]) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.declare_variables(model);
        let (model, definitions) = (&*model, &model.definitions);
        for own in vocabulary.variables.clone() {
            vocabulary.term(definitions, variable(own), Role::Variable);
        }
        let state = model.state.iter().map(|state| state.variable);
        for stored in state.chain(model.parameters.iter().map(|parameter| parameter.variable)) {
            vocabulary.add_parts(model, variable(stored));
        }
        let preconditions = model.actions.iter().map(|action| &action.precondition);
        preconditions
            .chain(claims.iter().copied())
            .for_each(|condition| vocabulary.add_quoted(model, condition));
        vocabulary.add_atoms(definitions);
        vocabulary
    }

    /// Declares the quantified variables: one for each type that `selectors` finds, and then a second while
    /// there is room.
    fn declare_variables(&mut self, model: &mut Model) {
        let mut types = Vec::new();
        for state in &model.state {
            selectors(&model.definitions, model.definitions.variable(state.variable).ty, false, &mut types);
        }
        for &ty in types.iter().chain(&types).take(MAX_VARIABLES) {
            let mut names = ["i", "j", "k", "u", "v", "w"]
                .map(str::to_owned)
                .into_iter()
                .chain((1..).map(|n| format!("i{n}")));
            let state = model.state.iter().map(|state| state.variable);
            let visible = state
                .chain(model.parameters.iter().map(|parameter| parameter.variable))
                .chain(self.variables.clone());
            let taken: Vec<&str> =
                visible.map(|variable| &*model.definitions.variable(variable).name).collect();
            let name = names.find(|name| !taken.contains(&&**name)).expect("names never run out");
            self.variables.push(model.definitions.add_variable(name, ty));
        }
    }

    pub(super) fn term(&mut self, definitions: &Definitions, expr: Expr, role: Role) -> usize {
        let (ty, free) = (definitions.type_of(&expr), expr::free_variables(&expr));
        *self.by_text.entry((definitions.show(&expr), definitions.base(ty))).or_insert_with(|| {
            let variables =
                (0..self.variables.len()).filter(|&own| free.contains(&self.variables[own])).collect();
            let has_totals = expr::has_totals(definitions, &expr);
            self.terms.push(GuessTerm { has_totals, expr, ty, variables, role });
            self.terms.len() - 1
        })
    }

    fn variables_of(&self, definitions: &Definitions, ty: Type) -> Vec<Expr> {
        let own = self.variables.iter().filter(|&&own| definitions.variable(own).ty == ty);
        own.copied().map(variable).collect()
    }

    /// Expressions that together stand for any value of `ty`.
    pub(super) fn representatives(&self, definitions: &Definitions, ty: Type) -> Vec<Expr> {
        let mut found = self.variables_of(definitions, ty);
        for (tag, form) in (0..).zip(definitions.constructors(ty)) {
            let choices: Vec<_> =
                form.fields.iter().map(|field| self.representatives(definitions, field.ty)).collect();
            found.extend(expr::constructions(ty, tag, &choices, MAX_TUPLES));
        }
        if found.is_empty() && is_few(definitions, ty) {
            let values = definitions.values(ty).into_iter().flatten();
            found.extend(values.filter(|value| value.ty().is_some()).map(constant));
        }
        found
    }

    /// Adds what can be observed of `whole`.
    fn add_parts(&mut self, model: &Model, whole: Expr) {
        let (definitions, ty) = (&model.definitions, model.definitions.type_of(&whole));
        match definitions.shape(ty) {
            _ if self.terms.len() >= MAX_TERMS => {}
            Some(&Shape::Array { index, .. }) => {
                let mut indices = self.representatives(definitions, index);
                let pointers =
                    model.state.iter().filter(|state| definitions.variable(state.variable).ty == index);
                indices.extend(pointers.map(|state| variable(state.variable)));
                for index in indices {
                    self.add_parts(model, unplaced(ExprKind::Index(ty, Box::new([whole.clone(), index]))));
                }
                self.add_cell_counts(model, &whole);
            }
            Some(&Shape::Set(element)) => {
                for value in self.representatives(definitions, element) {
                    self.term(definitions, apply(Function::IsIn, [value, whole.clone()]), Role::Stored);
                }
            }
            Some(&(Shape::Bag(element) | Shape::Seq { element, .. })) => {
                self.term(definitions, apply(Function::Size, [whole.clone()]), Role::Size);
                for value in self.representatives(definitions, element) {
                    self.term(definitions, apply(Function::Count, [value, whole.clone()]), Role::Occurrences);
                }
                if let Some(Shape::Seq { .. }) = definitions.shape(ty) {
                    self.add_parts(model, apply(Function::Head, [whole]));
                }
            }
            _ => {
                let forms = definitions.constructors(ty);
                for (tag, form) in (0..).zip(forms) {
                    if forms.len() > 1 && !form.fields.is_empty() {
                        let pattern = Pattern::Construct(ty, tag, vec![Pattern::Any; form.fields.len()]);
                        let test = unplaced(ExprKind::Is(Box::new(whole.clone()), Box::new(pattern)));
                        self.term(definitions, test, Role::Stored);
                    }
                    for name in form.fields.iter().filter_map(|field| field.name.as_deref()) {
                        self.add_parts(
                            model,
                            unplaced(ExprKind::Field(ty, Box::new(whole.clone()), name.into())),
                        );
                    }
                }
                if forms.len() != 1 {
                    self.term(definitions, whole, Role::Stored);
                }
            }
        }
    }

    /// How many cells of `array` have each of a few values, if the state has a counter to compare that with.
    fn add_cell_counts(&mut self, model: &Model, array: &Expr) {
        let definitions = &model.definitions;
        let element = definitions.element(definitions.type_of(array)).expect("an array has elements");
        let is_counter =
            |ty: Type| definitions.base(ty) == Type::Nat && self.variables_of(definitions, ty).is_empty();
        let counted = model.state.iter().map(|state| definitions.variable(state.variable).ty).any(is_counter);
        if counted && is_few(definitions, element) {
            for value in self.representatives(definitions, element) {
                self.term(definitions, apply(Function::Count, [value, array.clone()]), Role::CellCount);
            }
        }
    }

    /// Adds the tests, cells and totals that `condition` has, with our variables for its own.
    fn add_quoted(&mut self, model: &Model, condition: &Expr) {
        use Function::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let definitions = &model.definitions;
        let mut quoted = Vec::new();
        expr::for_each(condition, &mut |part| match &part.kind {
            ExprKind::Quantify(Quantifier::Count | Quantifier::Sum, ..) => quoted.push((part, Role::Size)),
            ExprKind::Call(..) => quoted.push((part, Role::Stored)),
            ExprKind::Apply(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, operands) => {
                let computed = |side: &Expr| {
                    matches!(side.kind, ExprKind::Apply(..) | ExprKind::Constant(Value::Nat(2..)))
                };
                quoted.extend(operands.iter().any(computed).then_some((part, Role::Stored)));
            }
            _ => {}
        });
        for (part, role) in
            quoted.into_iter().filter(|(part, _)| definitions.element(definitions.type_of(part)).is_none())
        {
            let locals: Vec<VariableId> =
                expr::free_variables(part).into_iter().filter(|&own| !expr::is_global(model, own)).collect();
            let choices: Vec<_> = locals
                .iter()
                .map(|&own| self.variables_of(definitions, definitions.variable(own).ty))
                .collect();
            for values in expr::product(&choices, MAX_TUPLES)
                .into_iter()
                .take(MAX_TERMS.saturating_sub(self.terms.len()))
            {
                let values: Vec<_> = locals.iter().copied().zip(values).collect();
                self.term(definitions, expr::substitute(part, &values), role);
            }
        }
    }
}

/// Adds to `found` the large types that index an array in `ty`, or make up the elements of another
/// collection in it. A guess quantifies over those. `selects` says that `ty` itself is in such a position.
fn selectors(definitions: &Definitions, ty: Type, selects: bool, found: &mut Vec<Type>) {
    match definitions.shape(ty) {
        Some(&Shape::Array { index, element }) => {
            selectors(definitions, index, true, found);
            selectors(definitions, element, false, found);
        }
        Some(&(Shape::Bag(element) | Shape::Seq { element, .. } | Shape::Set(element))) => {
            selectors(definitions, element, true, found)
        }
        Some(Shape::Variant(forms)) => forms.iter().flat_map(|form| &form.fields).for_each(|field| {
            selectors(definitions, field.ty, selects || field.name.is_none(), found);
        }),
        _ => found.extend((selects && !is_few(definitions, ty) && !found.contains(&ty)).then_some(ty)),
    }
}
