//! A copy-on-write array. A clone costs nothing, and a later write copies only the page that it
//! falls in, so a checkpoint of a map costs what has changed since.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
// Without weak references, a write finds out that it is the only owner by one plain load.
use triomphe::Arc;

/// Items in pages of `PAGE`. Those never written share one blank page, and so take no memory.
#[derive(Clone)]
pub(crate) struct Paged<T, const PAGE: usize> {
    pages: Arc<[Arc<[T; PAGE]>]>,
    blank: Arc<[T; PAGE]>,
    len: usize,
}

/// A value for each cell of a map, row by row.
pub(crate) type Layer<T> = Paged<T, 4096>;

/// A shared slice, copied first if it has other owners.
#[inline]
pub(super) fn make_mut<T: Clone>(slice: &mut Arc<[T]>) -> &mut [T] {
    if !slice.is_unique() {
        *slice = slice.iter().cloned().collect();
    }
    Arc::get_mut(slice).expect("it has no other owner")
}

impl<T: Clone, const PAGE: usize> Paged<T, PAGE> {
    pub fn new(len: usize, blank: T) -> Self {
        let blank = Arc::new(std::array::from_fn(|_| blank.clone()));
        Self { pages: std::iter::repeat_n(blank.clone(), len.div_ceil(PAGE)).collect(), blank, len }
    }

    /// Adds blank items until there are at least `len`.
    pub fn grow(&mut self, len: usize) {
        if len > self.pages.len() * PAGE {
            let page = |number| self.pages.get(number).unwrap_or(&self.blank).clone();
            self.pages = (0..len.div_ceil(PAGE)).map(page).collect();
        }
        self.len = self.len.max(len);
    }

    pub fn truncate(&mut self, len: usize) {
        (self.pages, self.len) = (self.pages[..len.div_ceil(PAGE)].iter().cloned().collect(), len);
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        Some(&self.pages.get(index / PAGE)?[index % PAGE])
    }

    /// Items that lie in one page.
    #[inline]
    pub fn slice(&self, first: usize, len: usize) -> &[T] {
        &self.pages[first / PAGE][first % PAGE..][..len]
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| page.iter()).take(self.len)
    }

    /// Heap bytes of the pages themselves.
    pub fn memory(&self) -> usize {
        let written = self.pages.iter().filter(|page| !Arc::ptr_eq(page, &self.blank)).count();
        written * size_of::<[T; PAGE]>() + size_of_val(&*self.pages)
    }
}

impl<T: Copy + PartialEq, const PAGE: usize> Paged<T, PAGE> {
    /// Leaves the page shared if the value is there already.
    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        if self[index] != value {
            self[index] = value;
        }
    }

    /// The run-length encoding: each value with how often it is repeated.
    pub fn runs(&self) -> Vec<(T, u32)> {
        let mut runs: Vec<(T, u32)> = Vec::new();
        for (first, page) in (0..).step_by(PAGE).zip(self.pages.iter()) {
            let items = &page[..PAGE.min(self.len - first)];
            let mut add = |run: &[T]| match runs.last_mut() {
                Some((value, count)) if *value == run[0] => *count += run.len() as u32,
                _ => runs.push((run[0], run.len() as u32)),
            };
            if Arc::ptr_eq(page, &self.blank) { add(items) } else { items.chunk_by(T::eq).for_each(add) }
        }
        runs
    }

    /// Writes runs from the first item on, and drops what lies past the last.
    pub fn fill(&mut self, runs: &[(T, u32)]) {
        let values = runs.iter().flat_map(|&(value, count)| std::iter::repeat_n(value, count as usize));
        values.take(self.len).enumerate().for_each(|(index, value)| self.set(index, value));
    }
}

impl<T, const PAGE: usize> Index<usize> for Paged<T, PAGE> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.pages[index / PAGE][index % PAGE]
    }
}

impl<T: Clone, const PAGE: usize> IndexMut<usize> for Paged<T, PAGE> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut Arc::make_mut(&mut make_mut(&mut self.pages)[index / PAGE])[index % PAGE]
    }
}

impl<T: Copy + PartialEq + Serialize, const PAGE: usize> Serialize for Paged<T, PAGE> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.len, self.blank[0], self.runs()).serialize(serializer)
    }
}

impl<'de, T: Copy + PartialEq + Deserialize<'de>, const PAGE: usize> Deserialize<'de> for Paged<T, PAGE> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (len, blank, runs): (_, _, Vec<_>) = Deserialize::deserialize(deserializer)?;
        let mut paged = Self::new(len, blank);
        paged.fill(&runs);
        Ok(paged)
    }
}
