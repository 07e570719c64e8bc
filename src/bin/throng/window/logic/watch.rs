//! Notices that files have been saved anew.

use std::path::PathBuf;
use std::time::SystemTime;

type Stamps = Vec<Option<(SystemTime, u64)>>;

#[derive(Default)]
pub struct FileWatch {
    files: Vec<PathBuf>,
    reported: Stamps,
    last_seen: Stamps,
}

impl FileWatch {
    pub fn new(files: Vec<PathBuf>) -> Self {
        let stamps = stamps(&files);
        Self { files, reported: stamps.clone(), last_seen: stamps }
    }

    /// True once for each change, when two polls have seen the same, so that an editor has
    /// finished writing. A file that goes is no change until it is back.
    pub fn poll(&mut self) -> bool {
        let now = stamps(&self.files);
        let is_new = |(now, reported): (&Option<_>, &Option<_>)| now.is_some() && now != reported;
        let changed = now == self.last_seen && now.iter().zip(&self.reported).any(is_new);
        if changed {
            self.reported.clone_from(&now);
        }
        self.last_seen = now;
        changed
    }
}

fn stamps(files: &[PathBuf]) -> Stamps {
    files.iter().map(|file| file.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_reported_once_when_the_file_is_whole() -> std::io::Result<()> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("map.txt");
        std::fs::write(&file, "..")?;
        let mut watch = FileWatch::new(vec![file.clone()]);
        assert!(!watch.poll());
        std::fs::remove_file(&file)?;
        assert_eq!([watch.poll(), watch.poll()], [false; 2]);
        std::fs::write(&file, ".")?;
        assert!(!watch.poll());
        std::fs::write(&file, ".#.")?;
        assert_eq!([watch.poll(), watch.poll(), watch.poll()], [false, true, false]);
        Ok(())
    }
}
