//! Arranges the C header by subject, under an index. cbindgen writes all constants, then all types, then all functions.
//!
//! The `// Section:` comments in `src/ffi/mod.rs` give the sections, and the modules of each.

use super::without_comments;
use std::fs;
use std::path::Path;

/// The line of `cbindgen.toml` that the index replaces. The declarations follow it.
const INDEX_MARK: &str = "/* INDEX */\n";

const LINE_LENGTH: usize = 120;

struct Section {
    title: String,
    /// The Rust source of its modules.
    source: String,
}

/// A constant, a type or a function.
struct Item<'a> {
    /// With its comment.
    text: &'a str,
    code: String,
    name: String,
    section: usize,
}

fn source_of(module: &Path) -> String {
    match fs::read_dir(module) {
        Ok(entries) => entries.map(|entry| source_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(module.with_extension("rs")).unwrap(),
    }
}

fn sections(ffi: &Path) -> Vec<Section> {
    let mut sections = Vec::new();
    for line in source_of(&ffi.join("mod")).lines() {
        let module = line.strip_prefix("mod ").and_then(|rest| rest.strip_suffix(';')).filter(|&name| name != "tests");
        if let Some(title) = line.strip_prefix("// Section: ") {
            sections.push(Section { title: title.into(), source: String::new() });
        } else if let (Some(module), Some(section)) = (module, sections.last_mut()) {
            section.source += &source_of(&ffi.join(module));
        }
    }
    sections
}

fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

impl<'a> Item<'a> {
    fn new(text: &'a str, sections: &[Section]) -> Self {
        let code = without_comments(text).trim().to_owned();
        let declarator = match code.strip_prefix("#define ") {
            Some(definition) => definition.split(' ').next(),
            None => code.split_once("(*").map_or(code.as_str(), |pointer| pointer.1).split(['(', ')']).next(),
        };
        let name = identifiers(declarator.unwrap()).filter(|word| !word.is_empty()).last().unwrap().to_owned();
        let definitions = [format!("const {name}:"), format!("fn {name}("), format!("type {name} ")];
        let definitions = [&definitions[..], &[" ", "(", ";"].map(|after| format!("struct {name}{after}"))].concat();
        let section = sections.iter().position(|section| definitions.iter().any(|text| section.source.contains(text)));
        let section = section.unwrap_or_else(|| panic!("{name} is in no section of src/ffi/mod.rs"));
        Self { text, code, name, section }
    }

    fn is_function(&self) -> bool {
        self.code.starts_with("VDE_API")
    }
}

fn index(sections: &[Section], items: &[Item]) -> String {
    let mut text = String::from("/* Index. To go to a section, search for its number, as in \"== 7.\"\n");
    for (at, section) in sections.iter().enumerate() {
        text += &format!(" *\n * {:2}. {}\n", at + 1, section.title);
        let mut lines: Vec<String> = Vec::new();
        for Item { name, .. } in items.iter().filter(|item| item.section == at && item.is_function()) {
            match lines.last_mut().filter(|line| line.len() + 2 + name.len() <= LINE_LENGTH) {
                Some(line) => *line += &format!("  {name}"),
                None => lines.push(format!(" *       {name}")),
            }
        }
        text.extend(lines.into_iter().map(|line| line + "\n"));
    }
    text + " */\n"
}

/// `header` is cbindgen's output for the modules in the folder `ffi`.
pub fn arranged(header: &str, ffi: &Path) -> String {
    let sections = sections(ffi);
    let (preamble, rest) = header.split_once(INDEX_MARK).unwrap();
    // An empty line separates items, and none has one inside.
    let blocks = rest.split("\n\n").map(str::trim).filter(|block| !block.is_empty());
    let (frame, blocks): (Vec<_>, Vec<_>) =
        blocks.partition(|block| block.starts_with("#if") || block.starts_with("#endif"));
    let [open_extern, close_extern, close_guard] = frame[..] else {
        panic!("cbindgen's layout has changed: {frame:?}")
    };
    let mut items: Vec<_> = blocks.into_iter().map(|block| Item::new(block, &sections)).collect();

    // A type moves up to the first section that uses it. cbindgen puts each type before all that use it.
    for at in (0..items.len()).rev() {
        let users = items[at..].iter().filter(|user| identifiers(&user.code).any(|word| word == items[at].name));
        items[at].section = users.map(|user| user.section).min().unwrap();
    }

    let mut text = format!("{preamble}{}\n{open_extern}\n\n", index(&sections, &items));
    for (at, section) in sections.iter().enumerate() {
        text += &format!("{:=<1$} */\n\n", format!("/* == {}. {} ", at + 1, section.title), LINE_LENGTH - 3);
        text.extend(items.iter().filter(|item| item.section == at).map(|item| format!("{}\n\n", item.text)));
    }
    format!("{text}{close_extern}\n\n{close_guard}\n")
}
