//! Derives the extractor's version from its source, so that a cache never outlives the code that
//! filled it. Also copies the queries, with an empty file for each that a folder leaves out.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in ["server/syntax", "queries", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={input}");
        hash(Path::new(input), &mut hasher)?;
    }
    println!(
        "cargo::rustc-env=EXTRACTOR_VERSION={:016x}",
        hasher.finish()
    );
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for folder in fs::read_dir("queries")? {
        let folder = folder?.path();
        fs::create_dir_all(out.join(&folder))?;
        for file in ["facts.scm", "format.scm", "dialect.toml"].map(|name| folder.join(name)) {
            let text = if file.exists() {
                fs::read(&file)?
            } else {
                Vec::new()
            };
            fs::write(out.join(file), text)?;
        }
    }
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut entries = fs::read_dir(path)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash(entry, hasher))
}
