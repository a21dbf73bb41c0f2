//! Extracts each HTML file that is named, and prints the seconds that this took in all. `checks/pages.py` runs it.

use std::hint::black_box;
use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = "https://pages.example/article".parse()?;
    let bodies = std::env::args_os().skip(1).map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let start = Instant::now();
    for body in &bodies {
        black_box(tagcube_pages::extract(body, None, &url));
    }
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
