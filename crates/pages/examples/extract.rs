//! Extracts each HTML file that is named, for `checks/pages.py`. It writes the title and the text beside the file, with
//! the ending `.txt`, and prints the seconds that extraction took in all.

use std::path::PathBuf;
use std::time::{Duration, Instant};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = "https://pages.example/article".parse()?;
    let mut spent = Duration::ZERO;
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        let body = std::fs::read(&path)?;
        let start = Instant::now();
        let content = tagcube_pages::extract(&body, Some("utf-8"), &url);
        spent += start.elapsed();
        std::fs::write(path.with_extension("txt"), format!("{}\n{}", content.title, content.text))?;
    }
    println!("{}", spent.as_secs_f64());
    Ok(())
}
