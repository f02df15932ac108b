//! Times tree-sitter's parse alone: the floor under any indexer that uses these grammars.
//!
//! Reads paths on stdin, one a line, and prints one JSON object. The files are loaded first and
//! parsed on one thread, so on an idle machine the time is CPU time.

use std::io::stdin;
use std::time::Instant;

use anyhow::{Context, Result};
use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use precedent::internals::Language;
use precedent::internals::SOURCE_LIMIT;
use tree_sitter::{Allocator, Parser};

const RUNS: usize = 3;

struct File {
    path: String,
    language: Language,
    bytes: Vec<u8>,
}

fn main() -> Result<()> {
    // The program parses with mimalloc. The system's allocator would raise the floor and flatter it.
    let (malloc, calloc, realloc, free) = (mi_malloc, mi_calloc, mi_realloc, mi_free);
    let mimalloc = Allocator {
        malloc,
        calloc,
        realloc,
        free,
    };
    // SAFETY: there is one thread, and tree-sitter has allocated nothing.
    unsafe { tree_sitter::set_allocator(Some(mimalloc)) };

    let files = load()?;
    let largest = files
        .iter()
        .max_by_key(|file| file.bytes.len())
        .context("no source files were named on stdin")?;
    let bytes = files.iter().flat_map(|file| &file.bytes);
    let report = serde_json::json!({
        "files": files.len(),
        "lines": bytes.filter(|&&byte| byte == b'\n').count(),
        "seconds": best_parse_seconds(&files)?,
        "largest": largest.path,
        "largest_seconds": best_parse_seconds(std::slice::from_ref(largest))?,
    });
    println!("{report}");
    Ok(())
}

fn load() -> Result<Vec<File>> {
    let mut files = Vec::new();
    for path in stdin().lines() {
        let path = path?;
        let Some(language) = Language::of_path(&path) else {
            continue;
        };
        let bytes = std::fs::read(&path).with_context(|| format!("cannot read {path}"))?;
        if bytes.len() as u64 <= SOURCE_LIMIT {
            files.push(File {
                path,
                language,
                bytes,
            });
        }
    }
    Ok(files)
}

fn best_parse_seconds(files: &[File]) -> Result<f64> {
    let mut parser = Parser::new();
    let mut best = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        for file in files {
            parser.set_language(&file.language.grammar())?;
            parser
                .parse(&file.bytes, None)
                .context("the parse was cancelled")?;
        }
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(best)
}
