//! Advice on what to try next: after a run, and when a profile gives the ranker too little information.

use tagcube_query::{Coverage, Error, Freshness, Length, Recommend, Recommended, User, View};

use super::lists::Lists;
use crate::context::Context;
use crate::dataset::note_hidden;
use crate::output::Format;
use crate::ui::count;

/// Advice gets pasted into a shell, so a name is only included if it has no shell metacharacters.
fn is_plain(name: &&str) -> bool {
    name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "_-.@".contains(c))
}

/// A well-connected user to name in example commands.
pub fn example_user(view: &View) -> &str {
    view.best_connected_user().filter(is_plain).unwrap_or("USER")
}

/// How much of a profile the default ranker could use, and how to give it more.
pub fn coverage_note(view: &View, user: &User, list: &[Recommended]) -> String {
    let Coverage { posts, by_link, by_tag, by_words, matched } =
        view.coverage(user, &Vec::from_iter(list.iter().map(|row| row.why.as_str())));
    if posts == 0 {
        return "There are no bookmarks to go by, so only typed interests count. `tagcube interests` lists them, and \
                `tagcube import FILE` adds bookmarks."
            .into();
    }
    let note = format!(
        "Matched {matched} of {}: {by_link} by link, {by_tag} more by tag, {by_words} more by title, folder or site.",
        count(posts, "post")
    );
    if 2 * matched > posts {
        return note;
    }
    let tags = view.interests(user).filter(is_plain).take(3).collect::<Vec<_>>().join(",");
    format!(
        "{note}\nThat is little to go by. Look for closer people, then `tagcube run`:\n  \
         tagcube harvest --tags {}\n  tagcube harvest --near USER    (by that user's public posts)",
        if tags.is_empty() { "A,B" } else { &tags }
    )
}

/// Prints the end of `run`: a short list for `me`, or else for a well-connected user, and what to try next.
pub fn first_recommendations(context: &Context) -> anyhow::Result<()> {
    if context.ui.quiet || context.filled_store()?.is_none() {
        return Ok(());
    }
    let view = &context.view(Freshness::Current)?;
    let Some(example) = view.best_connected_user() else { return note_hidden(context, None) };
    let question = Recommend { n: Length(5), ..Recommend::default() };
    let (user, is_me) = match question.user(view) {
        Err(Error::NoMe(_)) => (view.indexed_user(example).unwrap_or_else(|| User::newcomer(example)), false),
        me => (me?, true),
    };
    let (lists, ranking) = (Lists { context, view, user: Some(user), output: None }, question.prepare(view)?);
    match context.format {
        Format::Table | Format::Atom => lists.write_listings("Links", |user| Ok(ranking.list(user)))?,
        Format::Json | Format::Csv => {
            lists.write_rows(&Recommended::default(), |user| Ok(ranking.list(user)))?
        }
    }
    if is_me {
        context.ui.note(
            "\nTry next:\n  tagcube today\n  tagcube save LINK --tags A,B\n  tagcube serve\n  \
             tagcube run --max-time 10m    (for newer links, and more of these people's)",
        );
        return Ok(());
    }
    let user = example_user(view);
    let tag = view.common_tags().next().map(|row| row.tag).filter(is_plain).unwrap_or("TAG");
    context.ui.note(format!(
        "\nTry next:\n  tagcube today {user}\n  tagcube recommend {user} -n 20\n  tagcube similar tag {tag}\n  \
         tagcube recommend --like YOUR-BOOKMARKS.html\n  tagcube evaluate\n  tagcube serve"
    ));
    Ok(())
}
