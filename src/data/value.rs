//! Types and their values.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::constructed::magnitude_of;
use super::{Constructed, NatSet, TypeId};
use crate::base::stack::with_room;
use crate::base::text::abridged;

/// The static type of a variable or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    Bool,
    Nat,
    Int,
    Real,
    Char,
    String,
    NatSet,
    /// A type that [`Definitions`](super::Definitions) describes.
    Defined(TypeId),
}

impl Type {
    /// Every predefined type, with the narrower numbers first.
    pub(crate) const ALL: [Self; 7] =
        [Self::Bool, Self::Nat, Self::Int, Self::Real, Self::Char, Self::String, Self::NatSet];

    /// The type that is written `name`, in any case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|ty| ty.to_string().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Nat => "nat",
            Self::Int => "int",
            Self::Real => "real",
            Self::Char => "char",
            Self::String => "string",
            Self::NatSet => "natset",
            Self::Defined(_) => "a declared type",
        })
    }
}

/// A finite floating-point number with a single zero, so that it can be a key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Real(f64);

impl Real {
    /// `None` for an infinity or a NaN.
    #[inline]
    pub fn new(number: f64) -> Option<Self> {
        // Adding zero turns -0.0 into 0.0.
        number.is_finite().then_some(Self(number + 0.0))
    }

    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl Eq for Real {}

impl Hash for Real {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl Ord for Real {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A value of some [`Type`]. The order is MCL's `<`, except on sets and bags, where `<` is inclusion.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    Bool(bool),
    Nat(u64),
    Int(i64),
    Real(Real),
    Char(u8),
    /// Bytes, as in CADP: `length` and `nth` count bytes.
    String(Arc<[u8]>),
    NatSet(NatSet),
    /// A value of an enumeration, a variant or a record.
    Constructed(Arc<Constructed>),
    /// The elements in the order of their indices.
    Array(Arc<[Value]>),
    /// The elements in increasing order, each as often as it occurs.
    Bag(Arc<[Value]>),
    Seq(Arc<[Value]>),
    /// The elements in increasing order, each once.
    Set(Arc<[Value]>),
}

impl Value {
    /// A string value.
    pub fn string(bytes: impl AsRef<[u8]>) -> Self {
        Self::String(bytes.as_ref().into())
    }

    /// The bag of `elements`, which may come in any order.
    pub fn bag(mut elements: Vec<Self>) -> Self {
        elements.sort();
        Self::Bag(elements.into())
    }

    /// The set of `elements`, which may come in any order, and more than once.
    pub fn set(mut elements: Vec<Self>) -> Self {
        elements.sort();
        elements.dedup();
        Self::Set(elements.into())
    }

    /// The constructor `name`, which is at the position `tag` in its variant, applied to `fields`.
    pub(crate) fn construct(tag: u32, name: Arc<str>, fields: Vec<Self>) -> Self {
        Self::Constructed(Arc::new(Constructed::new(tag, name, fields.into())))
    }

    /// The type of the value, if it is a predefined one.
    pub fn ty(&self) -> Option<Type> {
        Some(match self {
            Self::Bool(_) => Type::Bool,
            Self::Nat(_) => Type::Nat,
            Self::Int(_) => Type::Int,
            Self::Real(_) => Type::Real,
            Self::Char(_) => Type::Char,
            Self::String(_) => Type::String,
            Self::NatSet(_) => Type::NatSet,
            Self::Constructed(_) | Self::Array(_) | Self::Bag(_) | Self::Seq(_) | Self::Set(_) => {
                return None;
            }
        })
    }

    /// The value of a natural or an integer.
    pub fn number(&self) -> Option<i128> {
        match *self {
            Self::Nat(n) => Some(n.into()),
            Self::Int(n) => Some(n.into()),
            _ => None,
        }
    }

    /// The elements of an array, a bag, a sequence or a set, or the fields of a constructed value.
    pub fn elements(&self) -> &[Self] {
        match self {
            Self::Array(elements) | Self::Bag(elements) | Self::Seq(elements) | Self::Set(elements) => {
                elements
            }
            Self::Constructed(value) => &value.fields,
            _ => &[],
        }
    }

    /// How many parts it has at all depths, plus the absolute values of its whole numbers. A type is infinite just
    /// if this has no bound.
    pub(crate) fn magnitude(&self) -> u64 {
        match self {
            Self::Nat(n) => *n,
            Self::Int(n) => n.unsigned_abs(),
            Self::Constructed(value) => value.magnitude,
            _ => magnitude_of(self.elements()),
        }
    }

    /// The start of its text, for a message. The rest is not computed.
    pub(crate) fn abridged(&self) -> String {
        let mut start = [0; 512];
        let mut rest = &mut start[..];
        // This fails once the buffer is full.
        let _ = io::Write::write_fmt(&mut rest, format_args!("{self}"));
        let unused = rest.len();
        abridged(&String::from_utf8_lossy(&start[..start.len() - unused]))
    }

    /// A value of the same kind, and with the same constructor, that has other [elements](Value::elements).
    pub(crate) fn with_elements(&self, elements: Vec<Self>) -> Self {
        match self {
            Self::Constructed(value) => Self::construct(value.tag, value.name.clone(), elements),
            Self::Array(_) => Self::Array(elements.into()),
            Self::Bag(_) => Self::bag(elements),
            Self::Seq(_) => Self::Seq(elements.into()),
            Self::Set(_) => Self::set(elements),
            _ => self.clone(),
        }
    }

    /// Puts `part` at the end of `path`, which gives a position among the [elements](Value::elements) at each level.
    pub(crate) fn replace(&mut self, path: &[usize], part: Self) {
        let Some((&position, path)) = path.split_first() else { return *self = part };
        let change = |elements: &mut [Self]| elements[position].replace(path, part);
        match self {
            Self::Array(elements) | Self::Seq(elements) => change(Arc::make_mut(elements)),
            Self::Constructed(value) => Arc::make_mut(value).change(change),
            _ => {
                let mut elements = self.elements().to_vec();
                change(&mut elements);
                *self = self.with_elements(elements);
            }
        }
    }

    /// The same value in the type `ty`, if that is its own type or a wider numeric one.
    pub(crate) fn widen(&self, ty: Type) -> Option<Self> {
        match (self, ty) {
            (&Self::Nat(n), Type::Int) => i64::try_from(n).ok().map(Self::Int),
            (&Self::Nat(n), Type::Real) => Real::new(n as f64).map(Self::Real),
            (&Self::Int(n), Type::Real) => Real::new(n as f64).map(Self::Real),
            _ => (self.ty() == Some(ty)).then(|| self.clone()),
        }
    }

    /// The next value that a quantifier tries.
    pub(crate) fn successor(&self) -> Option<Self> {
        match *self {
            Self::Bool(false) => Some(Self::Bool(true)),
            Self::Nat(n) => n.checked_add(1).map(Self::Nat),
            Self::Int(n) => n.checked_add(1).map(Self::Int),
            _ => None,
        }
    }
}

/// Prints a value as an expression.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(b) => write!(f, "{b}"),
            Self::Nat(n) => write!(f, "{n}"),
            Self::Int(n) => write!(f, "{n}"),
            Self::Real(x) => write!(f, "{:?}", x.0),
            Self::Char(c) => write!(f, "'{}'", c.escape_ascii()),
            Self::String(bytes) => write!(f, "{:?}", String::from_utf8_lossy(bytes)),
            Self::NatSet(elements) => {
                elements.iter().try_for_each(|n| write!(f, "insert ({n}, "))?;
                write!(f, "empty{}", ")".repeat(elements.iter().count()))
            }
            Self::Constructed(value) if value.fields.is_empty() => f.write_str(&value.name),
            Self::Constructed(value) => {
                f.write_str(&value.name)?;
                with_room(|| write_list(f, " (", &value.fields, ")"))
            }
            Self::Array(elements) | Self::Seq(elements) => write_list(f, "[", elements, "]"),
            Self::Bag(elements) | Self::Set(elements) => write_list(f, "{", elements, "}"),
        }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, open: &str, values: &[Value], close: &str) -> fmt::Result {
    f.write_str(open)?;
    for (position, value) in values.iter().enumerate() {
        f.write_str(if position == 0 { "" } else { ", " })?;
        fmt::Display::fmt(value, f)?;
    }
    f.write_str(close)
}
