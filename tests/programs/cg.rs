//! The conjugate-gradient example, as a user runs it.

use std::path::Path;
use std::process::Command;

use crate::child::backends;

/// The example's output, and whether it succeeded.
fn cg(backend: &str, arguments: &[&str]) -> (String, bool) {
    let mut command = Command::new(env!("CARGO"));
    command.args(["run", "--quiet", "--example", "cg", "--"]).args(arguments).env("GRANUM_DEVICE", backend);
    let output = command.output().unwrap();
    (String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), output.status.success())
}

fn with_file(backend: &str, name: &str, text: &str) -> (String, bool) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    cg(backend, &[path.to_str().unwrap()])
}

#[track_caller]
fn assert_solved((output, succeeded): (String, bool), matrix: &str) {
    let residual = output.lines().find_map(|line| line.strip_prefix("true residual:")?.trim().parse::<f64>().ok());
    assert!(
        succeeded
            && residual.is_some_and(|residual| residual <= 1e-8)
            && output.contains(matrix)
            && output.contains("GB/s"),
        "{output}"
    );
}

#[test]
fn it_solves_poisson_and_matrices_from_files() {
    let general = "%%MatrixMarket matrix coordinate real general\n3 3 5\n1 1 4\n2 1 -1\n1 2 -1\n2 2 3.5\n3 3 2e0\n";
    let saved_on_windows = "\u{feff}%%MatrixMarket Matrix Coordinate Integer Symmetric\r\n% a note\r\n\r\n3 3 4\r\n1 1 4\r\n2 1 -1\r\n\r\n2 2 3\r\n3 3 2\r\n\r\n";
    for backend in backends() {
        assert_solved(cg(&backend, &["--grid", "12"]), "1728 rows");
        assert_solved(with_file(&backend, "general.mtx", general), "3 rows, 5 entries");
        assert_solved(with_file(&backend, "windows.mtx", saved_on_windows), "3 rows, 5 entries");
    }
}

#[test]
fn it_says_what_is_wrong() {
    let file =
        |entries| with_file("cpu", "bad.mtx", &format!("%%MatrixMarket matrix coordinate real general\n{entries}"));
    for ((output, succeeded), expected) in [
        (cg("cpu", &["missing.mtx"]), "cannot use missing.mtx"),
        (cg("cpu", &["--grid", "12", "--max-iterations", "3"]), "did not converge"),
        (file(""), "not a Matrix Market file"),
        (file("2 2 2\n1 1 1\n2 2 x\n"), "not a Matrix Market file"),
        (file("2 2 3\n1 1 1\n2 2 1\n"), "not a Matrix Market file"),
        (file("2 2 2\n1 1 1\n3 2 1\n"), "not a Matrix Market file"),
        (file("\n2 2 2\n1 1 1\n99999999999999999999 2 1\n"), "99999999999999999999 in line 5 is too large"),
        (file("2 3 2\n1 1 1\n2 2 1\n"), "not square: it has 2 rows and 3 columns"),
        (file("2 2 2\n1 1 1\n2 2 NaN\n"), "row 2 and column 2 is NaN"),
        (file("2 2 2\n1 2 1\n2 1 -1\n"), "did not converge"),
    ] {
        assert!(
            !succeeded && output.contains("error: ") && output.contains(expected) && !output.contains("panicked"),
            "{expected}: {output}"
        );
    }
}
