//! Runs a scenario on a thread of its own, so that no tick, however slow, holds up the panel.
//!
//! The window sends closures to run between ticks, and gets [`Picture`]s back.

mod edits;
mod overlays;
mod picture;
mod replays;
mod selection;
mod stage;
#[cfg(test)]
mod tests;
mod washes;

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

pub use edits::{Brush, Recruit};
pub use overlays::{Lens, Overlays};
pub use picture::{Picture, Status};
pub use selection::{Inspection, March};
pub use stage::{Pace, Stage, TICK};
pub use washes::Shading;

type Errand = Box<dyn FnOnce(&mut Stage) + Send>;

/// How often a picture is offered while there are no ticks.
const IDLE: Duration = Duration::from_millis(10);

/// Dropping it ends the thread, after the tick in hand.
pub struct Engine {
    errands: Sender<Errand>,
    pub pictures: Receiver<Picture>,
}

impl Engine {
    /// Sets a stage on a new thread. The receiver gets what else `set_up` made, or its error.
    pub fn start<T: Send + 'static>(
        set_up: impl FnOnce() -> anyhow::Result<(Stage, T)> + Send + 'static,
    ) -> (Self, Receiver<anyhow::Result<T>>) {
        let ((errands, inbox), (outbox, pictures), (report, outcome)) = (unbounded(), bounded(1), bounded(1));
        std::thread::spawn(move || match set_up() {
            Ok((stage, made)) => {
                _ = report.send(Ok(made));
                run(stage, &inbox, &outbox);
            }
            Err(error) => _ = report.send(Err(error)),
        });
        (Self { errands, pictures }, outcome)
    }

    pub fn send(&self, errand: impl FnOnce(&mut Stage) + Send + 'static) {
        _ = self.errands.send(Box::new(errand));
    }

    /// Sends an errand whose answer is wanted.
    pub fn ask<T: Send + 'static>(&self, errand: impl FnOnce(&mut Stage) -> T + Send + 'static) -> Receiver<T> {
        let (reply, answer) = bounded(1);
        self.send(move |stage| _ = reply.send(errand(stage)));
        answer
    }
}

fn run(mut stage: Stage, errands: &Receiver<Errand>, pictures: &Sender<Picture>) {
    let mut due = Instant::now();
    loop {
        // Nothing is gathered for a window that has not yet taken the last picture.
        if pictures.is_empty()
            && let Some(picture) = stage.picture()
        {
            _ = pictures.send(picture);
        }
        let soon = Instant::now() + IDLE;
        match errands.recv_deadline(if stage.pace.paused { soon } else { soon.min(due) }) {
            Ok(first) => [first].into_iter().chain(errands.try_iter()).for_each(|errand| errand(&mut stage)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if stage.pace.paused {
            stage.match_crowd();
        } else if Instant::now() >= due {
            stage.tick();
            // Lost time is not made up, so an overloaded run just goes slower.
            due = (due + stage.pace.period()).max(Instant::now());
        }
    }
}
