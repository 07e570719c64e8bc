//! Undo by whole strokes, and whether anything is unsaved.

/// The most strokes that are remembered.
const DEPTH: usize = 200;

/// Holds the steps that take edits back.
pub struct Undo<Step> {
    /// Each with a number that is never used twice.
    strokes: Vec<(u64, Vec<Step>)>,
    /// The number of the last stroke that was forgotten.
    forgotten: u64,
    numbered: u64,
    saved: u64,
    open: bool,
}

impl<Step> Default for Undo<Step> {
    fn default() -> Self {
        Self { strokes: Vec::new(), forgotten: 0, numbered: 0, saved: 0, open: false }
    }
}

impl<Step> Undo<Step> {
    /// Adds a step to the open stroke, or opens one.
    pub fn record(&mut self, step: Step) {
        match self.strokes.last_mut() {
            Some((_, steps)) if self.open => steps.push(step),
            _ => {
                self.numbered += 1;
                self.strokes.push((self.numbered, vec![step]));
            }
        }
        self.open = true;
        if self.strokes.len() > DEPTH {
            self.forgotten = self.strokes.remove(0).0;
        }
    }

    pub fn end_stroke(&mut self) {
        self.open = false;
    }

    /// The steps of the last stroke, in the order in which to take them.
    pub fn pop(&mut self) -> Vec<Step> {
        self.open = false;
        self.strokes.pop().map_or_else(Vec::new, |(_, steps)| steps.into_iter().rev().collect())
    }

    pub fn can_undo(&self) -> bool {
        !self.strokes.is_empty()
    }

    pub fn mark_saved(&mut self) {
        (self.saved, self.open) = (self.current(), false);
    }

    pub fn is_unsaved(&self) -> bool {
        self.current() != self.saved
    }

    fn current(&self) -> u64 {
        self.strokes.last().map_or(self.forgotten, |&(number, _)| number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stroke(undo: &mut Undo<u32>, steps: &[u32]) {
        steps.iter().for_each(|&step| undo.record(step));
        undo.end_stroke();
    }

    #[test]
    fn strokes_come_back_whole_and_backwards() {
        let mut undo = Undo::default();
        [&[1, 2][..], &[], &[3, 4, 5]].iter().for_each(|steps| stroke(&mut undo, steps));
        assert_eq!([undo.pop(), undo.pop(), undo.pop()], [vec![5, 4, 3], vec![2, 1], vec![]]);
        assert!(!undo.can_undo() && !undo.is_unsaved());
    }

    #[test]
    fn only_the_state_that_was_saved_counts_as_saved() {
        let mut undo = Undo::default();
        undo.record(1);
        undo.mark_saved();
        assert!(!undo.is_unsaved());
        stroke(&mut undo, &[2]);
        assert!(undo.is_unsaved());
        undo.pop();
        assert!(!undo.is_unsaved());
        undo.pop();
        assert!(undo.is_unsaved());
        stroke(&mut undo, &[3]);
        assert!(undo.is_unsaved());
    }

    #[test]
    fn forgotten_strokes_stay_unsaved() {
        let mut undo = Undo::default();
        (0..=DEPTH).for_each(|_| stroke(&mut undo, &[0]));
        assert_eq!(std::iter::repeat_with(|| undo.pop()).take_while(|steps| !steps.is_empty()).count(), DEPTH);
        assert!(undo.is_unsaved());
    }
}
