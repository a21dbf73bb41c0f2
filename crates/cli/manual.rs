//! The top-level help, shell completions and the man page, all generated from the definitions of the commands.

use std::io::{self, Write};

use clap_mangen::Man;

/// The commands in `--help`, grouped by what a person is doing.
const GROUPS: [(&str, &[&str]); 9] = [
    ("Get started", &["start", "autostart", "init", "run"]),
    ("Read every day", &["today", "open", "save", "dismiss", "mute", "interests", "follow", "unfollow"]),
    ("Find links and tags", &["search", "recommend", "similar", "suggest-tags"]),
    ("Look after your bookmarks", &["check", "duplicates"]),
    ("Move bookmarks in and out", &["import", "export", "sync"]),
    ("Crawl and index step by step", &["harvest", "scrape", "index"]),
    ("Run a server", &["serve", "key", "status", "backup", "restore", "forget"]),
    ("Study the data", &["stats", "evaluate"]),
    ("Set up your shell", &["completions", "man"]),
];

/// clap lists all subcommands under one heading, so the groups are written into the help template.
pub fn with_grouped_help(root: clap::Command) -> clap::Command {
    let (header, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (heading, names) in GROUPS {
        template += &format!("\n{header}{heading}:{header:#}\n");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
            template += &format!("  {literal}{name:13}{literal:#} {about}\n");
        }
    }
    template += &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    root.help_template(template)
}

pub fn completions(mut root: clap::Command, shell: clap_complete::Shell) -> io::Result<()> {
    // Rendered in memory, since `clap_complete` panics on a closed pipe.
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut root, "tagcube", &mut text);
    io::stdout().write_all(&text)
}

/// One page with a section per command, so that there is one file to install.
pub fn man_page(root: &clap::Command) -> io::Result<()> {
    let out = &mut io::stdout();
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
