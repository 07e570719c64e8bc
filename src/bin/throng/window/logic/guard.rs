//! Holds back whatever would throw unsaved edits away, until the user has had a say.

pub struct Guard<Action> {
    held: Option<Action>,
    saving: bool,
}

impl<Action> Default for Guard<Action> {
    fn default() -> Self {
        Self { held: None, saving: false }
    }
}

/// Each method that returns an action means "do this now".
impl<Action> Guard<Action> {
    pub fn request(&mut self, action: Action, unsaved: bool) -> Option<Action> {
        (self.held, self.saving) = (Some(action), false);
        self.held.take_if(|_| !unsaved)
    }

    /// The action that the user is to be asked about.
    pub fn question(&self) -> Option<&Action> {
        self.held.as_ref().filter(|_| !self.saving)
    }

    pub fn discard(&mut self) -> Option<Action> {
        self.held.take()
    }

    pub fn cancel(&mut self) {
        self.held = None;
    }

    pub fn save_first(&mut self) {
        self.saving = true;
    }

    /// A save that failed or was called off brings the question back.
    pub fn save_ended(&mut self, saved: bool) -> Option<Action> {
        let was_saving = std::mem::take(&mut self.saving);
        self.held.take_if(|_| was_saving && saved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_asked_without_edits() {
        let mut guard = Guard::default();
        assert_eq!(guard.request("quit", false), Some("quit"));
        assert_eq!(guard.question(), None);
    }

    #[test]
    fn edits_go_only_when_discarded() {
        let mut guard = Guard::default();
        assert_eq!(guard.request("quit", true), None);
        assert_eq!(guard.question(), Some(&"quit"));
        guard.cancel();
        assert_eq!((guard.discard(), guard.save_ended(true)), (None, None));
        guard.request("open", true);
        assert_eq!(guard.discard(), Some("open"));
    }

    #[test]
    fn the_action_waits_for_a_save_that_works() {
        let mut guard = Guard::default();
        guard.request("quit", true);
        guard.save_first();
        assert_eq!(guard.question(), None);
        assert_eq!(guard.save_ended(false), None);
        assert_eq!(guard.question(), Some(&"quit"));
        guard.save_first();
        assert_eq!(guard.save_ended(true), Some("quit"));
    }
}
