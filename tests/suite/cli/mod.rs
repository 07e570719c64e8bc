//! The program, run as a user runs it.

mod levels;
mod maps;
#[cfg(unix)]
mod outputs;
mod routes;
mod run;

use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A wall with a gap at the bottom, and a walled-in cell at 8,0.
const GAP: &str = "type octile\nheight 5\nwidth 9\nmap\n....@..@.\n....@..@@\n....@....\n....@....\n.........\n";

/// A folder that commands run in. It starts with `gap.map`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("gap.map", GAP);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// What a command that succeeds prints.
    #[track_caller]
    fn text(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success() && stderr.is_empty(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, code: i32, message: &str) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let said = String::from_utf8_lossy(&stderr);
        assert!(said.contains(message), "{line}: {said:?} lacks {message:?}");
        assert_eq!((status.code(), stdout.len()), (Some(code), 0), "{line}");
    }
}

#[track_caller]
fn assert_numbers(report: &Value, pointers: &str) {
    for pointer in pointers.split_whitespace() {
        assert!(report.pointer(&format!("/{pointer}")).is_some_and(Value::is_number), "no {pointer} in {report}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::new();
    for line in [
        "walk",
        "run",
        "run gap.map --threads 0",
        "run gap.map --simd avx",
        "run gap.map --trace t.csv --trace-every 0",
        "run gap.map --resume snapshot",
        "route gap.map --from 1 --to 2,2",
        "route gap.map --from nan,1 --to 2,2",
        "route gap.map --from 1,1 --to 2,2 --radius 0",
        "route gap.map --from 1,1 --to 2,2 --algorithm best",
        "maze --size 5",
        "gallery nothing",
    ] {
        folder.refuses(line, 2, "error:");
    }
}

#[cfg(not(feature = "sim"))]
#[test]
fn a_build_without_a_window_says_so() {
    ["", "view gap.map"].into_iter().for_each(|line| Folder::new().refuses(line, 1, "throng run"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::new().command("maze --size 300x300").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
