//! The links that there are to save, read from catalogue.txt.

pub struct Topic {
    /// Words for the topic as a whole. The first is its name.
    pub words: Vec<&'static str>,
    /// The names of topics that its people often like too.
    pub neighbours: Vec<&'static str>,
    /// The best known first.
    pub links: Vec<Link>,
}

pub struct Link {
    pub url: String,
    pub title: &'static str,
    /// The most obvious first.
    pub tags: Vec<&'static str>,
}

pub fn topics() -> Vec<Topic> {
    include_str!("catalogue.txt").split("\n= ").skip(1).map(topic).collect()
}

fn topic(text: &'static str) -> Topic {
    let mut lines = text.lines();
    let mut heading = lines.next().unwrap_or_default().split(" | ").map(words);
    let mut field = || heading.next().unwrap_or_default();
    let (topic_words, sites, neighbours) = (field(), field(), field());
    let link = |(number, (title, tags))| {
        let url = format!("https://{}.example/{}", sites[number % sites.len()], path(number, title));
        Link { url, title, tags: words(tags) }
    };
    let links = lines.filter_map(|line| line.split_once(" | ")).enumerate().map(link).collect();
    Topic { words: topic_words, neighbours, links }
}

fn words(text: &'static str) -> Vec<&'static str> {
    text.split(' ').collect()
}

/// Mostly the title's first words, and now and then a query, as on older sites.
fn path(number: usize, title: &str) -> String {
    if number % 11 == 10 {
        return format!("read?id={}&view=full", 100 + number);
    }
    let title = title.to_lowercase().replace('\'', "");
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3);
    words.take(3).collect::<Vec<_>>().join("-")
}
