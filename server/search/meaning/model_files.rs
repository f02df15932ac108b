//! Where the model is kept, and its download. Each file is checked against a pinned hash.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::files::write_atomic;
use crate::store::cache_folder;

pub(super) const NAME: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// Each file's name and blake3.
pub(super) const WEIGHTS: (&str, &str) = (
    "model.safetensors",
    "8087e9bf97c265f8435ed268733ecf3791825ad24850fd5d84d89e32ee3a589a",
);
pub(super) const VOCABULARY: (&str, &str) = (
    "vocab.txt",
    "29a772c92cf4b7bc8f4c52d801f03d36ad8528ef964f856dadc4c4e7cb14e451",
);

fn folder() -> PathBuf {
    let chosen = std::env::var_os("PRECEDENT_MODEL_DIR").filter(|it| !it.is_empty());
    chosen.map_or_else(|| cache_folder().join(NAME), PathBuf::from)
}

pub(super) fn read((name, hash): (&str, &str)) -> Result<Vec<u8>> {
    let path = folder().join(name);
    let bytes = std::fs::read(&path)
        .ok()
        .filter(|bytes| blake3::hash(bytes).to_hex().as_str() == hash);
    bytes.with_context(|| {
        format!(
            "{}: is missing or damaged\n  help: run `precedent recall --download-model` (91 MB)",
            path.display()
        )
    })
}

/// Fetches what is missing, and returns the folder. curl knows the machine's proxies and certificates.
pub(crate) fn download() -> Result<PathBuf> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    for (name, hash) in [VOCABULARY, WEIGHTS]
        .into_iter()
        .filter(|&file| read(file).is_err())
    {
        let url = format!("{}/{NAME}/resolve/main/{name}", hub.trim_end_matches('/'));
        let mut curl = Command::new("curl");
        curl.args([
            "--fail",
            "--location",
            "--silent",
            "--show-error",
            "--url",
            &url,
        ]);
        let fetched = curl
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run curl")?;
        ensure!(fetched.status.success(), "cannot download {url}");
        ensure!(
            blake3::hash(&fetched.stdout).to_hex().as_str() == hash,
            "{url}: is not the file that this version expects"
        );
        let path = folder().join(name);
        write_atomic(&path, &fetched.stdout)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(folder())
}
