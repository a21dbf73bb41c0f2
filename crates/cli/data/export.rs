//! `tagcube export`.

use std::path::PathBuf;

use anyhow::{Context as _, bail};
use tagcube_importer::{ExportFormat, ExportOptions};
use tagcube_store::{Account, ExportCount, ExportPolicy, ME, People, Policy, Snapshot};

use crate::choices::one_of;
use crate::context::Context;
use crate::exit::{Exit, Usage};
use crate::output::{Sink, write_document};
use crate::ui::count;

/// A shorter key could be guessed, which would reveal every pseudonymised name and link.
const SHORTEST_KEY: usize = 16;

/// Export the stored posts as XML, HTML, CSV, JSON Lines or Parquet, or your follows as OPML
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tagcube export --to html --user me --include-private -o bookmarks.html\n  \
    tagcube export --to parquet --pseudonymise -o corpus.parquet\n  \
    tagcube export --to opml -o feeds.opml"
)]
pub struct Export {
    /// The format
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS))]
    to: Target,
    /// Only this user's posts; may be repeated. `me` is all your own accounts
    #[arg(long, value_name = "NAME")]
    user: Vec<String>,
    /// Only this source's posts; may be repeated
    #[arg(long, value_name = "NAME")]
    source: Vec<String>,
    /// Replace users and links with keyed hashes, and leave out titles, notes and folders
    #[arg(long, alias = "pseudonymize")]
    pseudonymise: bool,
    /// The key for those hashes, so that different stores give the same ids [default: this store's own]
    #[arg(long, value_name = "FILE", requires = "pseudonymise")]
    key_file: Option<PathBuf>,
    /// Also export posts from Hatena, whose terms reportedly forbid passing its data on
    #[arg(long)]
    include_hatena: bool,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Target {
    Posts(ExportFormat),
    Follows,
}

const FORMATS: [(&str, Target); 6] = [
    ("xml", Target::Posts(ExportFormat::Xml)),
    ("html", Target::Posts(ExportFormat::Html)),
    ("csv", Target::Posts(ExportFormat::Csv)),
    ("jsonl", Target::Posts(ExportFormat::JsonLines)),
    ("parquet", Target::Posts(ExportFormat::Parquet)),
    ("opml", Target::Follows),
];

impl Export {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let Some(store) = context.existing_store()? else {
            bail!(
                "there is no store in {}; fill it with `tagcube import FILE` or `tagcube run`",
                context.data.display()
            );
        };
        let Target::Posts(format) = self.to else { return self.export_follows(context) };
        let snapshot = store.snapshot()?;
        let accounts = self.select(context, &snapshot)?;
        let options = self.options(context, &snapshot, format)?;

        context.share_output();
        let mut sink = Sink::open(self.output.as_deref())?;
        if format == ExportFormat::Parquet && sink.terminal_width().is_some() {
            Err(Usage("Parquet is not text; name a file with -o".into()))?;
        }
        let bar = self.output.is_some().then(|| context.ui.spinner("exporting"));
        let exported = tagcube_importer::export(&snapshot, &accounts, &options, &mut sink)?;
        drop(bar);
        sink.finish()?;
        self.report(context, exported);
        Ok(Exit::Done)
    }

    /// The output stays owner-only, because a feed's address may be a secret.
    fn export_follows(&self, context: &Context) -> anyhow::Result<Exit> {
        if self.user.len() > 1 || !self.source.is_empty() || self.pseudonymise {
            Err(Usage(
                "OPML holds one person's follows: give at most one --user, and no --source or --pseudonymise"
                    .into(),
            ))?;
        }
        let person = context.data_folder().person(self.user.first().map(String::as_str))?;
        write_document(self.output.as_deref(), context.follows_as_opml(&person)?)?;
        Ok(Exit::Done)
    }

    fn select(&self, context: &Context, snapshot: &Snapshot) -> anyhow::Result<Vec<Account>> {
        let mut accounts = snapshot.accounts()?;
        let mut sources: Vec<&str> = accounts.iter().map(|account| account.source.as_str()).collect();
        sources.sort_unstable();
        sources.dedup();
        if let Some(unknown) = self.source.iter().find(|source| !sources.contains(&source.as_str())) {
            bail!("there is no source `{unknown}`; the store has {}", sources.join(", "));
        }
        accounts.retain(|account| self.source.is_empty() || self.source.contains(&account.source));
        if self.user.is_empty() {
            return Ok(accounts);
        }
        let policy = Policy { include_private: context.config.cube.include_private };
        let people = People::new(snapshot, &context.config.me, policy)?;
        let mut chosen = Vec::new();
        for typed in &self.user {
            // `--source` distinguishes users who have the same name.
            let in_source = |source| people.find_accounts(&format!("{typed}@{source}")).ok();
            let found: Vec<_> =
                self.source.iter().filter(|_| typed != ME).filter_map(in_source).flatten().collect();
            let found = if found.is_empty() { people.find_accounts(typed)? } else { found };
            chosen.extend(found.iter().map(|account| account.id));
        }
        accounts.retain(|account| chosen.contains(&account.id));
        Ok(accounts)
    }

    fn options(
        &self,
        context: &Context,
        snapshot: &Snapshot,
        format: ExportFormat,
    ) -> anyhow::Result<ExportOptions> {
        let pseudonym_secret = match &self.key_file {
            None if self.pseudonymise => Some(snapshot.pseudonym_key()?.to_vec()),
            None => None,
            Some(file) => {
                let name = file.display();
                let secret =
                    std::fs::read(file).with_context(|| format!("cannot read {name}; check --key-file"))?;
                if secret.trim_ascii().len() < SHORTEST_KEY {
                    Err(Usage(format!(
                        "the key in {name} is too short; make one with `openssl rand -hex 32`"
                    )))?;
                }
                Some(secret.trim_ascii().to_vec())
            }
        };
        Ok(ExportOptions {
            format,
            policy: ExportPolicy {
                include_private: context.config.cube.include_private,
                include_hatena: self.include_hatena,
            },
            pseudonym_secret,
            fold_case: context.config.cube.fold_case,
        })
    }

    fn report(&self, context: &Context, ExportCount { posts, private, hatena }: ExportCount) {
        if let Some(path) = &self.output {
            context.ui.note(format!("Wrote {} to {}.", count(posts, "post"), path.display()));
        }
        if private > 0 {
            context.ui.note(format!(
                "Left out {}; --include-private exports them too.",
                count(private, "private post")
            ));
        }
        warn_of_hatena(context, hatena);
    }
}

/// Warns that this many posts from Hatena were left out, unless it is zero.
pub fn warn_of_hatena(context: &Context, posts: u64) {
    if posts > 0 {
        context.ui.warn(format!(
            "left out {} from Hatena, whose terms reportedly forbid passing its data on; for your own use, add \
             --include-hatena",
            count(posts, "post")
        ));
    }
}
