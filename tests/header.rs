//! The committed C header is what cbindgen makes of the source, and the C tests call all that it declares.

mod common;

use common::{generated_header, in_project};
use std::collections::BTreeSet;
use std::{env, fs};

#[test]
fn the_committed_header_is_current() {
    let (path, generated) = (in_project("include/vde/collision.h"), generated_header());
    if env::var_os("VDE_UPDATE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "collision.h is stale: run VDE_UPDATE_HEADER=1 cargo test --test header");
}

/// The names in `text` that start with `vde_` and are followed by an opening bracket.
fn function_names(text: &str) -> BTreeSet<String> {
    let words = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with("vde_")).filter_map(|word| word.strip_suffix('(')).map(String::from).collect()
}

#[test]
fn the_c_harness_calls_every_function() {
    let files = fs::read_dir(in_project("tests-c")).unwrap().map(|entry| entry.unwrap().path());
    let sources: String = files
        .filter(|path| path.extension().is_some_and(|e| e == "c"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let (declared, called) = (function_names(&generated_header()), function_names(&sources));
    assert_eq!(declared.difference(&called).collect::<Vec<_>>(), [""; 0]);
}
