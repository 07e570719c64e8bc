//! Why a map was refused.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::grid::GridError;

/// Why a map could not be read or made. It prints as `file: line 7: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", self.place())]
#[non_exhaustive]
pub struct MapError {
    /// The file at fault, which may be one that the map refers to.
    pub file: Option<PathBuf>,
    /// The line at fault, counted from 1.
    pub line: Option<usize>,
    /// What is wrong there.
    pub cause: String,
}

impl MapError {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self { file: None, line: None, cause: cause.to_string() }
    }

    pub(super) fn at(line: usize, cause: impl Display) -> Self {
        Self { line: Some(line), ..Self::new(cause) }
    }

    /// Names the file, unless a more exact one is named already.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    fn place(&self) -> String {
        let file = self.file.iter().map(|file| format!("{}: ", file.display()));
        file.chain(self.line.map(|line| format!("line {line}: "))).collect()
    }
}

impl From<GridError> for MapError {
    fn from(error: GridError) -> Self {
        Self::new(error)
    }
}
