//! Reports, progress bars, and files that are never left half-written.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// One line of JSON, or the text for people.
pub fn render(report: &(impl Serialize + Display), json: bool) -> Result<String> {
    Ok(if json { serde_json::to_string(report)? + "\n" } else { report.to_string() })
}

/// By nearest rank; zero if there are no values.
pub fn percentile<T: Copy + Default>(sorted: &[T], percent: u8) -> T {
    let rank = (sorted.len() * usize::from(percent)).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or_default()
}

/// A bar on standard error, if that is a terminal. It leaves nothing behind.
pub fn progress(steps: u64, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} {msg}, {eta} left");
    let bar = ProgressBar::new(steps).with_style(style.expect("the template is well formed"));
    bar.with_message(unit).with_finish(ProgressFinish::AndClear)
}

/// Whether a write failed only because a reader such as `head` has had all that it wants.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

enum Sink {
    File(AtomicWriteFile),
    /// A pipe or a device, which cannot be replaced.
    Stream(File),
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.write(bytes),
            Self::Stream(stream) => stream.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file that takes the place of any other at its path only once it is finished. On Linux it has no
/// name until then, so that nothing stays behind however the program ends.
pub struct OutputFile {
    path: PathBuf,
    sink: BufWriter<Sink>,
}

impl OutputFile {
    /// Refuses a path that cannot be written, or that is one of the command's `others`.
    pub fn create<'a>(path: &Path, others: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let open = || {
            if path.exists() && !path.is_file() {
                return Ok(Sink::Stream(File::options().write(true).open(path)?));
            }
            let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
            let target = real(path)?;
            let is_used = others.into_iter().any(|other| real(other).is_ok_and(|other| other == target));
            ensure!(!is_used, "the command also uses it for something else");
            Ok(Sink::File(AtomicWriteFile::open(target)?))
        };
        let sink = open().with_context(|| cannot_write(path))?;
        Ok(Self { path: path.into(), sink: BufWriter::with_capacity(1 << 18, sink) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.sink.write_all(bytes).with_context(|| cannot_write(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        let finished = self.sink.into_inner().map_err(io::IntoInnerError::into_error).and_then(|sink| match sink {
            Sink::File(file) => file.commit(),
            Sink::Stream(_) => Ok(()),
        });
        finished.with_context(|| cannot_write(&self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}
