//! The thread that a sandbox runs on, and the window's handle to it.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::frame::FrameData;
use super::sandbox::Sandbox;

type Task = Box<dyn FnOnce(&mut Sandbox) + Send>;

/// How often a frame is offered while there are no ticks.
const IDLE: Duration = Duration::from_millis(10);

/// Dropping it ends the thread, after the tick in hand.
pub struct Engine {
    tasks: Sender<Task>,
    pub frames: Receiver<FrameData>,
}

impl Engine {
    /// Sets a sandbox up on a new thread. The receiver gets what else `set_up` made, or its error.
    pub fn start<T: Send + 'static>(
        set_up: impl FnOnce() -> anyhow::Result<(Sandbox, T)> + Send + 'static,
    ) -> (Self, Receiver<anyhow::Result<T>>) {
        let ((tasks, inbox), (outbox, frames), (report, outcome)) = (unbounded(), bounded(1), bounded(1));
        std::thread::spawn(move || match set_up() {
            Ok((sandbox, made)) => {
                _ = report.send(Ok(made));
                run(sandbox, &inbox, &outbox);
            }
            Err(error) => _ = report.send(Err(error)),
        });
        (Self { tasks, frames }, outcome)
    }

    pub fn send(&self, task: impl FnOnce(&mut Sandbox) + Send + 'static) {
        _ = self.tasks.send(Box::new(task));
    }

    /// Sends a task whose answer is wanted.
    pub fn ask<T: Send + 'static>(&self, task: impl FnOnce(&mut Sandbox) -> T + Send + 'static) -> Receiver<T> {
        let (reply, answer) = bounded(1);
        self.send(move |sandbox| _ = reply.send(task(sandbox)));
        answer
    }
}

fn run(mut sandbox: Sandbox, tasks: &Receiver<Task>, frames: &Sender<FrameData>) {
    let mut due = Instant::now();
    loop {
        // Nothing is gathered for a window that has not yet taken the last frame.
        if frames.is_empty()
            && let Some(frame) = sandbox.frame()
        {
            _ = frames.send(frame);
        }
        let soon = Instant::now() + IDLE;
        match tasks.recv_deadline(if sandbox.pace.paused { soon } else { soon.min(due) }) {
            Ok(first) => [first].into_iter().chain(tasks.try_iter()).for_each(|task| task(&mut sandbox)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if sandbox.pace.paused {
            sandbox.adjust_population();
        } else if Instant::now() >= due {
            sandbox.tick();
            // Lost time is not made up, so an overloaded run just goes slower.
            due = (due + sandbox.pace.period()).max(Instant::now());
        }
    }
}
