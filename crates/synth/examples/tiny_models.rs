//! Writes the tiny models into a folder, for the tests that are not in Rust.

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os().nth(1).ok_or(std::io::Error::other("give a folder"))?;
    rushes_synth::tiny_models(folder.as_ref())
}
