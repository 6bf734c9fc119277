//! Typed indices, so that mixing up two tables fails to compile.

/// Declares a `u32` index type with conversions from and to `usize`.
macro_rules! index_type {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[repr(transparent)]
        $visibility struct $name(pub u32);

        impl $name {
            /// The index of the entry at `position`, which must fit in 32 bits.
            #[inline]
            pub fn new(position: usize) -> Self {
                Self(u32::try_from(position).expect(concat!(stringify!($name), " overflows")))
            }

            /// The position in the table.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use index_type;
