//! The committed C header and its preprocessed form are current, and the C tests call all that they declare.

use crate::{generated_header, in_project, without_comments};
use std::collections::BTreeSet;
use std::{env, fs};

fn assert_current(path: &str, generated: &str) {
    if env::var_os("VDE_UPDATE_HEADER").is_some() {
        fs::write(in_project(path), generated).unwrap();
    }
    let committed = fs::read_to_string(in_project(path)).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "{path} is stale: run VDE_UPDATE_HEADER=1 cargo test --test header");
}

/// The header's declarations and integer constants, with no other directive and no attribute.
fn preprocessed(header: &str) -> String {
    let mut text = String::from(
        "/* collision.h, preprocessed for cffi's cdef() and other tools that have no C preprocessor.\n \
         * Generated from src/ffi/. Do not edit. SPDX-License-Identifier: MIT OR Apache-2.0 */\n",
    );
    for line in without_comments(header).replace("UINT32_MAX", "0xFFFFFFFF").lines() {
        let is_constant = line.starts_with("#define ") && !line.contains('(') && line.split(' ').count() == 3;
        let code = line.strip_prefix("VDE_API").map_or(line, str::trim_start).trim_end();
        if is_constant || !(code.is_empty() || code.starts_with('#') || code.contains("extern \"C\"")) {
            text += &format!("{code}\n");
        }
    }
    text
}

#[test]
fn the_committed_headers_are_current() {
    let header = generated_header();
    assert_current("include/vde/collision.h", header);
    assert_current("include/vde/collision.cdef", &preprocessed(header));
}

#[test]
fn the_index_names_every_function_once() {
    let header = generated_header();
    let index = header.split_once("/* Index.").unwrap().1.split_once("*/").unwrap().0;
    let mut listed: Vec<_> = index.split_whitespace().filter(|word| word.starts_with("vde_")).collect();
    listed.sort_unstable();
    assert_eq!(listed, Vec::from_iter(&function_names(&without_comments(header))));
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
    let (declared, called) = (function_names(generated_header()), function_names(&sources));
    assert_eq!(declared.difference(&called).collect::<Vec<_>>(), [""; 0]);
}
