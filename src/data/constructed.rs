//! Constructed values. Only through them can a value be deeper than its type, so every walk here makes room on the stack.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::fast::FixedState;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Value;
use crate::base::stack::with_room;

/// A constructor applied to values. They are ordered by their constructors, and then by their fields from the left.
#[derive(Clone)]
pub struct Constructed {
    /// The position of the constructor in its variant.
    pub tag: u32,
    /// In the order of their declarations.
    pub fields: Box<[Value]>,
    /// The name of the constructor.
    pub name: Arc<str>,
    /// The hash of the tag and the fields, so that hashing a term does not visit its subterms.
    hash: u64,
    /// Its [magnitude](Value::magnitude).
    pub(super) magnitude: u64,
}

impl Constructed {
    pub(super) fn new(tag: u32, name: Arc<str>, fields: Box<[Value]>) -> Self {
        Self { tag, hash: hash_of(tag, &fields), magnitude: magnitude_of(&fields), fields, name }
    }

    /// Lets `change` edit the fields.
    pub(super) fn change(&mut self, change: impl FnOnce(&mut [Value])) {
        change(&mut self.fields);
        (self.hash, self.magnitude) = (hash_of(self.tag, &self.fields), magnitude_of(&self.fields));
    }
}

/// The [magnitude](Value::magnitude) of a value that has these parts.
pub(super) fn magnitude_of(parts: &[Value]) -> u64 {
    parts.iter().map(Value::magnitude).fold(parts.len() as u64, u64::saturating_add)
}

fn hash_of(tag: u32, fields: &[Value]) -> u64 {
    if fields.is_empty() { tag.into() } else { FixedState::default().hash_one((tag, fields)) }
}

impl Hash for Constructed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// `Arc` compares the addresses first, so shared subterms are not visited.
impl PartialEq for Constructed {
    fn eq(&self, other: &Self) -> bool {
        (self.hash, self.tag, self.fields.len()) == (other.hash, other.tag, other.fields.len())
            && self.name == other.name
            && (self.fields.is_empty() || with_room(|| self.fields == other.fields))
    }
}

impl Eq for Constructed {}

impl Ord for Constructed {
    fn cmp(&self, other: &Self) -> Ordering {
        if std::ptr::eq(self, other) {
            return Ordering::Equal;
        }
        let by_fields = || with_room(|| self.fields.cmp(&other.fields));
        self.tag.cmp(&other.tag).then_with(by_fields).then_with(|| self.name.cmp(&other.name))
    }
}

impl PartialOrd for Constructed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Constructed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        with_room(|| self.fields.fmt(f))
    }
}

impl Serialize for Constructed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        with_room(|| (self.tag, &self.name, &self.fields).serialize(serializer))
    }
}

impl<'de> Deserialize<'de> for Constructed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (tag, name, fields) = with_room(|| Deserialize::deserialize(deserializer))?;
        Ok(Self::new(tag, name, fields))
    }
}

impl Drop for Constructed {
    fn drop(&mut self) {
        if self.fields.iter().any(|field| !field.elements().is_empty()) {
            with_room(|| self.fields = Box::default());
        }
    }
}
