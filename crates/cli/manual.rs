//! Shell completions and the man page, both made from the flags' one definition.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;

use crate::args::Args;
use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a completion script for your shell
    #[command(
        after_help = "Example:\n  tagcube completions bash > ~/.local/share/bash-completion/completions/tagcube"
    )]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  tagcube man > ~/.local/share/man/man1/tagcube.1")]
    Man,
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        // Rendered in memory, since `clap_complete` panics on a closed pipe.
        let mut text = Vec::new();
        match self {
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut Args::command(), "tagcube", &mut text);
            }
            Self::Man => man_page(&mut text)?,
        }
        io::stdout().write_all(&text)?;
        Ok(Exit::Done)
    }
}

/// One page with a section per command, so that there is one file to install.
fn man_page(out: &mut Vec<u8>) -> io::Result<()> {
    let root = Args::command();
    let man = Man::new(root.clone());
    man.render_title(out)?;
    man.render_name_section(out)?;
    man.render_synopsis_section(out)?;
    man.render_options_section(out)?;
    man.render_extra_section(out)?;
    for command in root.get_subcommands() {
        let name = format!("tagcube {}", command.get_name());
        writeln!(out, ".SH \"{}\"", name.to_uppercase())?;
        let man = Man::new(command.clone().bin_name(name).disable_help_flag(true));
        let mut section = Vec::new();
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        man.render_extra_section(&mut section)?;
        for line in String::from_utf8_lossy(&section).lines() {
            writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    Ok(())
}
