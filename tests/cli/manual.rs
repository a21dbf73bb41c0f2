//! The README and docs/ cannot drift: their examples run, their configs load, and their links lead somewhere.
//!
//! In a `console` block each `$ tagcube …` line is followed by all that it prints. `...` stands for any lines,
//! or within a line for any text. A page's blocks run in order, in a folder with the demo crawled.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::sandbox::{Sandbox, fixture};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root.join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn line_matches(pattern: &str, line: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == line,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            (0..=line.len()).any(|at| line.get(at..).is_some_and(|line| line_matches(rest, line)))
        }),
    }
}

fn matches(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        ([], _) => lines.is_empty(),
        (["...", rest @ ..], _) => (0..=lines.len()).any(|at| matches(rest, &lines[at..])),
        ([pattern, patterns @ ..], [line, lines @ ..]) => {
            line_matches(pattern, line) && matches(patterns, lines)
        }
        (_, []) => false,
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.file_type().unwrap().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

/// Stdout and stderr together, as a terminal shows them, if the command succeeds.
fn printed(sandbox: &Sandbox, args: &str) -> String {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = sandbox.command(args).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    assert!(child.wait().unwrap().success(), "tagcube {args}\n{text}");
    text
}

#[test]
fn every_example_prints_what_its_page_says() {
    let demo = Sandbox::new();
    demo.ok("init --demo");
    demo.ok("run");
    copy_folder(&fixture(""), &demo.path("fixtures"));
    let (mut examples, mut wrong) = (0, Vec::new());
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        copy_folder(&demo.path(""), &sandbox.path(""));
        for example in blocks(&page, "console").flat_map(|block| block.split("$ tagcube ").skip(1)) {
            let lines: Vec<&str> = example.lines().collect();
            let text = printed(&sandbox, lines[0]);
            if !matches(&lines[1..], &text.lines().collect::<Vec<_>>()) {
                wrong.push(format!("{}: tagcube {} printed\n{text}", path.display(), lines[0]));
            }
            examples += 1;
        }
    }
    assert!(examples > 10 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_config_loads() {
    for (path, page) in pages() {
        for config in blocks(&page, "toml") {
            let sandbox = Sandbox::new();
            sandbox.write("pipeline.toml", config);
            let ran = sandbox.run("status");
            assert_eq!(ran.code, Some(0), "{}: {}", path.display(), ran.err);
        }
    }
}

#[test]
fn every_link_between_pages_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                fs::read_to_string(&file)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(file.exists() && (heading.is_empty() || has_heading()), "{}: {target}", path.display());
        }
    }
}

#[test]
fn every_command_is_in_the_readme_the_man_page_and_the_completions() {
    let sandbox = Sandbox::new();
    let help = sandbox.ok("--help").out;
    let listed = help.lines().take_while(|line| *line != "Options:").filter(|line| line.starts_with("  "));
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    let (readme, man, bash) =
        (pages().pop().unwrap().1, sandbox.ok("man").out, sandbox.ok("completions bash").out);
    assert!(commands.contains(&"suggest-tags"));
    for command in commands {
        assert!(readme.contains(&format!("`{command}`")), "{command}");
        assert!(
            man.contains(&format!(".SH \"TAGCUBE {}\"", command.to_uppercase())) && bash.contains(command),
            "{command}"
        );
    }
}
