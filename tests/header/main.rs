//! The tests of the C header. They are one program, because each program would compile cbindgen's generics again.

mod abi;
mod contents;
mod sections;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The C header of today's source: what cbindgen makes of it, arranged in sections.
fn generated_header() -> &'static str {
    static HEADER: LazyLock<String> = LazyLock::new(generate_header);
    &HEADER
}

fn generate_header() -> String {
    let config = cbindgen::Config::from_file(in_project("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(in_project("src/ffi/mod.rs")).generate();
    let mut text = Vec::new();
    bindings.unwrap().write(&mut text);
    sections::arranged(&String::from_utf8(text).unwrap(), &in_project("src/ffi"))
}

fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("/*") {
        kept += before;
        text = rest.split_once("*/").unwrap().1;
    }
    kept + text
}
