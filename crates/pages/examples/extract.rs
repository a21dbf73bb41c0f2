//! Extracts each HTML file that is named, and prints nothing. `checks/pages.py` times it.

/// As in the `tagcube` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = "https://pages.example/article".parse()?;
    for path in std::env::args_os().skip(1) {
        std::hint::black_box(tagcube_pages::extract(&std::fs::read(path)?, None, &url));
    }
    Ok(())
}
