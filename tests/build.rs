//! Tells the tests which target to compile C for.

fn main() {
    for name in ["TARGET", "HOST"] {
        println!("cargo::rustc-env=VDE_{name}={}", std::env::var(name).unwrap_or_default());
    }
    println!("cargo::rerun-if-changed=build.rs");
}
