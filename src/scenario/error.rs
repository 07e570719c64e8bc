//! Why a scenario was refused, and where in its file.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use toml::de::{DeTable, DeValue};

use super::Origin;

/// Why a scenario was refused. It prints as `file: line 7: group[0].radius: cause`.
#[derive(Clone, Debug, Default, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct ScenarioError {
    /// The scenario's file.
    pub file: Option<PathBuf>,
    /// The line at fault, counted from 1.
    pub line: Option<usize>,
    /// The key at fault, with the tables and lists that it is in; empty if there is none.
    pub key: String,
    /// What is wrong there.
    pub cause: String,
}

pub(super) type Checked<T = ()> = Result<T, ScenarioError>;

impl Display for ScenarioError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.file.iter().try_for_each(|file| write!(out, "{}: ", file.display()))?;
        self.line.iter().try_for_each(|line| write!(out, "line {line}: "))?;
        if !self.key.is_empty() {
            write!(out, "{}: ", self.key)?;
        }
        out.write_str(&self.cause)
    }
}

impl ScenarioError {
    pub(super) fn new(cause: impl Display) -> Self {
        Self { cause: cause.to_string(), ..Self::default() }
    }

    pub(super) fn nothing_spawned() -> Self {
        Self::new("no scenario has been spawned")
    }

    /// As seen from the table that has it under `key`.
    pub(super) fn under(self, key: impl Display) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self { key: format!("{key}{dot}{}", self.key), ..self }
    }

    /// Names the file, and the key's line in it. A line that is known already counts from there.
    pub(super) fn locate(self, origin: &Origin) -> Self {
        let key_line = offset_of(&self.key, &origin.text).map(|offset| line_at(&origin.text, offset));
        let line = self.line.into_iter().chain(key_line).reduce(|a, b| a + b);
        Self { file: origin.file.clone(), line, ..self }
    }
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Where the value of a key begins or, if it was left to its default, the table that lacks it.
fn offset_of(key: &str, text: &str) -> Option<usize> {
    let document = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let steps = key.split(['.', '[', ']']).filter(|step| !step.is_empty());
    let offsets = steps.scan(&document, |value, step| {
        let inner = step.parse::<usize>().map_or_else(|_| value.get(step), |index| value.get(index))?;
        *value = inner.get_ref();
        Some(inner.span().start)
    });
    offsets.last()
}

/// Turns another module's error into one that names a key.
pub(super) trait Blame<T> {
    fn blame(self, key: impl Display) -> Checked<T>;
}

impl<T, E: Display> Blame<T> for Result<T, E> {
    fn blame(self, key: impl Display) -> Checked<T> {
        self.map_err(|cause| ScenarioError::new(cause).under(key))
    }
}

pub(super) fn ensure(ok: bool, key: &str, cause: impl Display) -> Checked {
    ok.then_some(()).ok_or(cause).blame(key)
}

/// Refuses a number that is not above 0 and at most `most`.
pub(super) fn positive(key: &str, value: f32, most: f32) -> Checked {
    ensure(value > 0.0 && value <= most, key, format_args!("it is {value}, but must be above 0 and at most {most}"))
}

/// Refuses a number that is outside a range.
pub(super) fn in_range<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Checked {
    let (least, most) = (range.start(), range.end());
    ensure(range.contains(&value), key, format_args!("it is {value}, but must be {least} to {most}"))
}

/// Refuses a time or a distance that is negative or not finite.
pub(super) fn amount(key: &str, value: f32) -> Checked {
    in_range(key, value, 0.0..=1e6)
}

/// Goes through the list under `key`, up to the first item that is refused.
pub(super) fn each<I, T>(key: &str, items: &[I], mut check: impl FnMut(&I) -> Checked<T>) -> Checked<Vec<T>> {
    let checked = items.iter().enumerate();
    checked.map(|(index, item)| check(item).map_err(|error| error.under(format_args!("{key}[{index}]")))).collect()
}
