//! Output files when a reader leaves, or the program is interrupted.

use super::*;

impl Folder {
    /// Runs a command whose standard output nobody reads.
    fn unread(&self, line: &str) -> Output {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        self.command(line).stdout(writer).output().unwrap()
    }
}

#[test]
fn a_snapshot_is_written_though_nobody_reads_the_trace() {
    // The short trace meets the closed pipe at its end, and the long one in the middle of the run.
    for ticks in [2, 90] {
        let (folder, run) = (Folder::new(), format!("run valley --ticks {ticks}"));
        let Output { status, stderr, .. } = folder.unread(&format!("{run} --trace /dev/stdout --save s.bin"));
        assert!(status.success() && stderr.is_empty());
        assert_eq!(folder.json("run --resume s.bin --ticks 0")["state_hash"], folder.json(&run)["state_hash"]);
    }
}

#[test]
fn a_run_with_nothing_else_to_write_ends_with_its_reader() {
    assert!(Folder::new().unread("run valley --ticks 99999999999 --trace /dev/stdout").status.success());
}

#[test]
fn a_snapshot_that_nobody_reads_is_an_error() {
    let Output { status, stderr, .. } = Folder::new().unread("run gap.map --agents 1 --ticks 1 --save /dev/stdout");
    assert!(status.code() == Some(1) && String::from_utf8_lossy(&stderr).contains("/dev/stdout: cannot be written"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_run_leaves_the_folder_as_it_was() {
    use std::fs::{metadata, read_dir, read_link};
    use std::time::{Duration, Instant};

    let folder = Folder::new();
    folder.write("t.csv", "kept");
    let mut run = folder.command("run valley --ticks 99999999999 --trace t.csv --save s.bin").spawn().unwrap();
    let (descriptors, home) = (format!("/proc/{}/fd", run.id()), folder.0.path().canonicalize().unwrap());
    let has_traced = || {
        let open = read_dir(&descriptors).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut outputs = open.filter(|file| read_link(file).is_ok_and(|target| target.starts_with(&home)));
        outputs.any(|file| metadata(file).is_ok_and(|it| it.is_file() && it.len() > 0))
    };
    let began = Instant::now();
    while !has_traced() && began.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(10));
    }
    let was_tracing = has_traced();
    // Harsher than Ctrl-C, since no handler could tidy up after it.
    run.kill().and_then(|()| run.wait()).unwrap();
    assert!(was_tracing);
    assert_eq!((read_dir(&home).unwrap().count(), folder.read("t.csv").as_str()), (2, "kept"));
}
