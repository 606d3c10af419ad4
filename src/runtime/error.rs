//! The one error type: a kind for programs and a message for people.

use std::fmt::{self, Display};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Null,
    NotFinite,
    Invalid,
    Index,
    Limit,
    Callback,
    NoConvergence,
    Cancelled,
    Memory,
    Internal,
    Busy,
}

/// An error, one word wide so that a `Result` is cheap on hot paths. `None` is "out of memory", which must be reported
/// without allocating.
#[derive(Debug)]
pub struct Error(Option<Box<(ErrorKind, String)>>);

impl Error {
    pub const OUT_OF_MEMORY: Self = Self(None);

    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self(Some(Box::new((kind, cause.to_string()))))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.as_ref().map_or(ErrorKind::Memory, |detail| detail.0)
    }

    #[cold]
    #[inline(never)]
    fn about(self, argument: impl Display) -> Self {
        match self.0 {
            Some(detail) => Self::new(detail.0, format_args!("{argument}: {}", detail.1)),
            None => self,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.as_ref().map_or("out of memory", |detail| &detail.1))
    }
}

/// Puts the name of the argument at fault before an error's cause.
pub trait About<T> {
    fn about(self, argument: &str) -> Result<T>;
    fn about_item(self, array: &str, index: usize) -> Result<T>;
}

impl<T> About<T> for Result<T> {
    #[inline(always)]
    fn about(self, argument: &str) -> Result<T> {
        self.map_err(|error| error.about(argument))
    }

    #[inline(always)]
    fn about_item(self, array: &str, index: usize) -> Result<T> {
        self.map_err(move |error| error.about(format_args!("{array}[{index}]")))
    }
}

/// Returns an error of the given kind from the enclosing function.
#[macro_export]
macro_rules! fail {
    ($kind:ident, $($cause:tt)+) => {
        return Err($crate::runtime::error::Error::new(
            $crate::runtime::error::ErrorKind::$kind,
            format_args!($($cause)+),
        ))
    };
}
pub use fail;
