//! The committed C header is what cbindgen makes of the source, and declares exactly what the library exports.

use object::Object;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn generated_header() -> String {
    let config = cbindgen::Config::from_file(in_project("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(in_project("src/ffi/mod.rs")).generate();
    let mut text = Vec::new();
    bindings.unwrap().write(&mut text);
    String::from_utf8(text).unwrap()
}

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
fn the_library_exports_what_the_header_declares_and_nothing_else() {
    let name = format!("{}vde_collision{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
    let bytes = fs::read(env::current_exe().unwrap().with_file_name(name)).unwrap();
    let exports = object::File::parse(&*bytes).unwrap().exports().unwrap();
    let exported: BTreeSet<String> =
        exports.iter().map(|export| String::from_utf8_lossy(export.name()).trim_start_matches('_').into()).collect();
    assert_eq!(exported, function_names(&generated_header()));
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
