//! The structure inside one field of a label: `CONS (1, NIL)`, `data(d1)`, `[1, 2]` or `{1, 1}`.

use std::sync::OnceLock;

use super::fields::{is_name, split_list};
use super::literal::offer;
use crate::data::{Definitions, Shape, Type, Value};

/// An action as a tuple of values.
#[derive(Debug)]
pub(super) struct Typed {
    fields: Box<[Value]>,
    /// One for each field, once any is taken apart.
    trees: OnceLock<Box<[Tree]>>,
}

impl Typed {
    pub fn new(fields: Box<[Value]>) -> Self {
        Self { fields, trees: OnceLock::new() }
    }

    #[inline]
    pub fn fields(&self) -> &[Value] {
        &self.fields
    }
}

/// A value, which is taken apart when a pattern first asks for that.
#[derive(Debug)]
struct Tree {
    value: Value,
    inside: OnceLock<Option<Inside>>,
}

#[derive(Debug)]
struct Inside {
    /// The length of the name or the opening bracket with which the value starts.
    head: usize,
    parts: Box<[Tree]>,
}

impl Tree {
    fn new(value: Value) -> Self {
        Self { value, inside: OnceLock::new() }
    }

    /// Its parts, if it starts with `head`.
    fn parts(&self, head: &str) -> Option<&[Self]> {
        let Value::String(bytes) = &self.value else { return None };
        if !bytes.starts_with(head.as_bytes()) {
            return None;
        }
        let split = || {
            let text = str::from_utf8(bytes).ok()?;
            let (head, list) = match (text.bytes().next()?, text.bytes().next_back()?) {
                (b'[', b']') | (b'{', b'}') => text[..text.len() - 1].split_at(1),
                _ => {
                    let (name, list) = text.strip_suffix(')')?.split_once('(')?;
                    (Some(name.trim_ascii_end()).filter(|name| is_name(name))?, list)
                }
            };
            let parts = split_list(list)?.into_iter().map(|part| Self::new(offer(part)));
            Some(Inside { head: head.len(), parts: parts.collect() })
        };
        let inside = self.inside.get_or_init(split).as_ref()?;
        (inside.head == head.len()).then_some(&inside.parts)
    }
}

/// A field of a label, or a part of one.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a>(Place<'a>);

#[derive(Clone, Copy)]
enum Place<'a> {
    /// Most labels are never taken apart, and so never get trees.
    Whole(&'a Typed, usize),
    Part(&'a Tree),
}

impl<'a> Field<'a> {
    pub(super) fn new(typed: &'a Typed, position: usize) -> Self {
        Self(Place::Whole(typed, position))
    }

    /// Its value, which is a string if it has parts.
    #[inline]
    pub fn value(self) -> &'a Value {
        match self.0 {
            Place::Whole(typed, position) => &typed.fields[position],
            Place::Part(tree) => &tree.value,
        }
    }

    /// Its parts, if it starts with `head`: the name of a constructor, `[` or `{`.
    pub fn parts(self, head: &str) -> Option<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let tree = match self.0 {
            Place::Whole(typed, position) => {
                &typed.trees.get_or_init(|| typed.fields.iter().cloned().map(Tree::new).collect())[position]
            }
            Place::Part(tree) => tree,
        };
        Some(tree.parts(head)?.iter().map(|part| Self(Place::Part(part))))
    }

    /// The value of the type `ty` that it spells, if there is one.
    #[inline]
    pub fn value_in(self, ty: Type, definitions: &Definitions) -> Option<Value> {
        match definitions.shape(ty) {
            None => self.value().widen(ty),
            Some(shape) => {
                self.declared(ty, shape, definitions).filter(|value| definitions.check(ty, value).is_ok())
            }
        }
    }

    fn declared(self, ty: Type, shape: &Shape, definitions: &Definitions) -> Option<Value> {
        let collection = |bracket: &str, element: Type| {
            let elements = self.parts(bracket)?.map(|part| part.value_in(element, definitions));
            Some(definitions.collect(ty, elements.collect::<Option<_>>()?))
        };
        match *shape {
            Shape::Range { base, .. } => self.value().widen(base),
            Shape::Opaque { .. } => self.value().widen(Type::Nat),
            Shape::Array { element, .. } | Shape::Seq { element, .. } => collection("[", element),
            Shape::Bag(element) => collection("{", element),
            Shape::Variant(ref constructors) => {
                constructors.iter().zip(0..).find_map(|(constructor, tag)| {
                    let fields = if constructor.fields.is_empty() {
                        matches!(self.value(), Value::String(text) if **text == *constructor.name.as_bytes())
                            .then(Vec::new)
                    } else {
                        let parts = self
                            .parts(&constructor.name)
                            .filter(|parts| parts.len() == constructor.fields.len())?;
                        parts
                            .zip(&constructor.fields)
                            .map(|(part, field)| part.value_in(field.ty, definitions))
                            .collect()
                    };
                    Some(definitions.construct(ty, tag, fields?))
                })
            }
        }
    }
}
