//! Where a scenario came from.

use std::path::PathBuf;
use std::sync::Arc;

/// The file and text that a scenario was read from, by which errors find their line.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub(super) file: Option<PathBuf>,
    pub(super) text: Arc<str>,
}
