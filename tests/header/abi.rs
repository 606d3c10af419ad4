//! Every entry of the baseline in `tests/abi.txt` still holds. The ABI may have more.
//!
//! To record additions: `VDE_UPDATE_ABI=1 cargo test --test header`. The difference must only add lines.

use crate::{generated_header, in_project, without_comments};
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// One line of the baseline. The C compiler evaluates each of `numbers`, for a `%lld` in `text`.
struct Entry {
    text: String,
    numbers: Vec<String>,
}

fn entry<const N: usize>(text: String, numbers: [String; N]) -> Entry {
    Entry { text, numbers: numbers.into() }
}

/// Splits `const double *m[3]` into its name and its type, `const double *[3]`.
fn name_and_type(declarator: &str) -> (&str, String) {
    let (head, bounds) = declarator.split_at(declarator.find('[').unwrap_or(declarator.len()));
    let (kind, name) = head.split_at(head.rfind([' ', '*']).map_or(head.len(), |last| last + 1));
    (name, format!("{}{bounds}", kind.trim()))
}

/// The same for a function or a pointer to one, whose parameters lose their names.
fn declared(declaration: &str) -> (&str, String) {
    let Some((head, parameters)) = declaration.strip_suffix(')').and_then(|text| text.rsplit_once('(')) else {
        return name_and_type(declaration);
    };
    assert!(!parameters.contains(')'), "give the callback in `{declaration}` a typedef");
    let parameters: Vec<String> = parameters.split(',').map(|text| name_and_type(text.trim()).1).collect();
    let (name, result) = match head.strip_suffix(')').and_then(|text| text.split_once("(*")) {
        Some((result, name)) => (name, format!("{} (*)", result.trim())),
        None => name_and_type(head),
    };
    (name, format!("{result} ({})", parameters.join(", ")))
}

/// An options struct may grow at its end, and a reserved field may be put to use.
fn struct_entries(name: &str, body: &str) -> Vec<Entry> {
    let fields: Vec<_> = body.split_terminator(';').map(|field| declared(field.trim())).collect();
    let mut entries = vec![if fields[0].0 == "struct_size" {
        entry(format!("struct {name}: may grow"), [])
    } else {
        entry(
            format!("struct {name}: size %lld, alignment %lld"),
            [format!("sizeof({name})"), format!("_Alignof({name})")],
        )
    }];
    for (field, kind) in fields.iter().filter(|(field, _)| !field.starts_with("reserved")) {
        entries.push(entry(format!("field {name}.{field}: {kind} at %lld"), [format!("offsetof({name}, {field})")]));
    }
    entries
}

fn entries(header: &str) -> Vec<Entry> {
    let header = without_comments(header);
    let (directives, code): (Vec<&str>, Vec<&str>) = header.lines().partition(|line| line.starts_with('#'));
    let defined = directives.iter().filter_map(|line| Some(line.strip_prefix("#define ")?.split_once(' ')?.0));
    let of_definition = |name: &str| match name.split_once('(') {
        Some((name, _)) => entry(format!("macro {name}: takes arguments"), []),
        None => entry(format!("constant {name}: %lld"), [name.into()]),
    };
    let mut entries: Vec<_> = defined.filter(|&name| name != "VDE_API").map(of_definition).collect();

    let words = code.iter().filter(|line| !line.contains("extern \"C\"")).flat_map(|line| line.split_whitespace());
    let code = words.filter(|&word| word != "struct").collect::<Vec<_>>().join(" ").replace("(struct ", "(");
    let mut rest = code.as_str();
    while let Some((declaration, after)) = rest.split_once(';') {
        if let Some((head, _)) = declaration.split_once('{') {
            let (body, tail) = rest[head.len() + 1..].split_once('}').unwrap();
            let (name, after) = tail.split_once(';').unwrap();
            entries.extend(struct_entries(name.trim(), body.trim()));
            rest = after;
            continue;
        }
        let (class, (name, kind)) = match declaration.trim().split_once(' ') {
            Some(("typedef", text)) => ("type", declared(text)),
            Some(("VDE_API", text)) => ("function", declared(text)),
            _ => panic!("the baseline cannot describe `{declaration}`"),
        };
        entries.push(entry(format!("{class} {name}: {}", if kind == name { "opaque" } else { &kind }), []));
        rest = after;
    }
    entries
}

/// The ABI of a header as sorted lines, printed by a C program that is built in the scratch folder `name`.
fn describe(header: &str, name: &str) -> String {
    let mut source = format!("{header}\n#include <stdio.h>\nint main(void) {{\n");
    for Entry { text, numbers } in entries(header) {
        // A constant that is not an integer does not compile with `| 0`.
        let arguments: String = numbers.iter().map(|number| format!(", (long long)(({number}) | 0)")).collect();
        source += &format!("printf(\"{text}\\n\"{arguments});\n");
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("abi.c"), source + "}\n").unwrap();

    let mut build = cc::Build::new();
    build.target(env!("VDE_TARGET")).host(env!("VDE_HOST")).opt_level(0).cargo_metadata(false).std("c11");
    let compiler = build.get_compiler();
    let output = if compiler.is_like_msvc() { "/Feabi.exe" } else { "-oabi.exe" };
    assert!(compiler.to_command().current_dir(&folder).args(["abi.c", output]).status().unwrap().success());
    let printed = String::from_utf8(Command::new(folder.join("abi.exe")).output().unwrap().stdout).unwrap();
    let mut lines: Vec<&str> = printed.lines().collect();
    lines.sort_unstable();
    lines.join("\n") + "\n"
}

/// The entries of `baseline` that have changed or gone.
fn breaks(baseline: &str, current: &str) -> Vec<String> {
    let current: BTreeMap<_, _> = current.lines().map(|line| line.split_once(": ").unwrap()).collect();
    let entries = baseline.lines().map(|line| line.split_once(": ").unwrap());
    entries
        .filter(|(name, was)| current.get(name) != Some(was))
        .map(|(name, was)| format!("{name} was `{was}`, and is `{}`", current.get(name).unwrap_or(&"gone")))
        .collect()
}

#[test]
fn the_baseline_holds() {
    let (path, current) = (in_project("tests/abi.txt"), describe(generated_header(), "abi"));
    if env::var_os("VDE_UPDATE_ABI").is_some() {
        fs::write(&path, &current).unwrap();
    }
    let broken = breaks(&fs::read_to_string(path).unwrap(), &current);
    assert!(broken.is_empty(), "programs built against an earlier release would break:\n{}", broken.join("\n"));
}

#[test]
fn changes_are_breaks_and_additions_are_not() {
    let header = "#include <stddef.h>\n#define VDE_API\n#define VDE_ONE 1\n\
        typedef struct hit { double t; int part; int reserved; } hit;\n\
        typedef struct options { unsigned struct_size; } options;\n\
        typedef int (*visit)(void *user);\n\
        VDE_API int cast(const struct options *given, double t_max);\n";
    let baseline = describe(header, "abi-edits");
    for (old, new, expected) in [
        ("ONE 1", "ONE 2", Some("constant VDE_ONE was `1`, and is `2`")),
        (
            "int part; int reserved;",
            "int reserved; int part;",
            Some("field hit.part was `int at 8`, and is `int at 12`"),
        ),
        ("int part", "float part", Some("field hit.part was `int at 8`, and is `float at 8`")),
        (
            "int reserved;",
            "int reserved[3];",
            Some("struct hit was `size 16, alignment 8`, and is `size 24, alignment 8`"),
        ),
        ("*user", "*user, int more", Some("type visit was `int (*) (void *)`, and is `int (*) (void *, int)`")),
        ("cast", "shoot", Some("function cast was `int (const options *, double)`, and is `gone`")),
        ("t_max", "limit", None),
        ("int reserved;", "int flags;", None),
        ("struct_size;", "struct_size; int flags;", None),
        ("t_max);", "t_max); VDE_API void more(void);", None),
    ] {
        let edited = describe(&header.replace(old, new), "abi-edits");
        assert_eq!(breaks(&baseline, &edited), Vec::from_iter(expected), "{old} became {new}");
    }
}
