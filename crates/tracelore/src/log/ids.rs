//! The numbers of a log's cases, events and event types, as types that cannot be mixed up.

use std::ops::{Index, IndexMut};

macro_rules! id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(u32);

        impl $name {
            /// The one at `index`, from 0.
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its place, from 0.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> Self {
                Self::new(index)
            }
        }

        impl From<$name> for u32 {
            #[inline]
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl From<$name> for usize {
            #[inline]
            fn from(id: $name) -> Self {
                id.index()
            }
        }

        impl<T> Index<$name> for Vec<T> {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for Vec<T> {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }

        impl<T> Index<$name> for [T] {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }
    };
}

id! {
    /// A case of a log. Cases are numbered in order of first appearance.
    CaseId
}

id! {
    /// An event of a log. Events are numbered case after case, and within a case by time, with ties in file order.
    EventId
}

id! {
    /// An event type, as its place among the sorted types of a log or of a model.
    Symbol
}

impl Symbol {
    /// Every symbol in turn.
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        (0..).map(Self)
    }

    /// The first `count` symbols.
    pub(crate) fn first(count: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..count as u32).map(Self)
    }

    /// The symbol that comes `steps` later.
    #[inline]
    pub(crate) const fn after(self, steps: u32) -> Self {
        Self(self.0 + steps)
    }

    /// A number that differs for each pair of a `context` and a symbol.
    #[inline]
    pub(crate) fn key_in(self, context: u32) -> u64 {
        u64::from(context) << 32 | u64::from(self.0)
    }
}
