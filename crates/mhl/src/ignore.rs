//! What a history leaves out, by patterns as in gitignore(5).

use glob::Pattern;

use crate::chain::HISTORY_FOLDER;
use crate::{Malformed, Result};

const ALWAYS: [&str; 3] = [".DS_Store", HISTORY_FOLDER, "ascmhl/"];
const MOST_PATTERNS: usize = 1000;
const MOST_PATTERN_BYTES: usize = 1024;

/// The patterns of a history. They only ever accumulate.
#[derive(Clone, Debug, Default)]
pub struct Ignore {
    /// Besides those that always apply.
    patterns: Vec<(String, Option<Rule>)>,
}

#[derive(Clone, Debug)]
struct Rule {
    /// One for each name in a path. `None` stands for any number of names.
    names: Vec<Option<Pattern>>,
    is_exception: bool,
    is_for_folders: bool,
}

fn name_pattern(text: &str) -> Option<Pattern> {
    let (mut letters, mut glob) = (text.chars(), String::new());
    let mut class_start = None;
    while let Some(letter) = letters.next() {
        match letter {
            // gitignore has two ways to negate a class, and `glob` has one.
            '^' if class_start == Some(glob.len()) => glob.push('!'),
            '\\' => glob += &Pattern::escape(letters.next()?.encode_utf8(&mut [0; 4])),
            '*' if glob.ends_with('*') => {}
            _ => glob.push(letter),
        }
        class_start = match letter {
            '[' => class_start.or(Some(glob.len())),
            ']' => None,
            _ => class_start,
        };
    }
    Pattern::new(&glob).ok()
}

/// Without the blanks at its end, but for one that is escaped.
fn trimmed(text: &str) -> &str {
    let kept = text.trim_end();
    let backslashes = kept.len() - kept.trim_end_matches('\\').len();
    &text[..text.ceil_char_boundary(kept.len() + backslashes % 2)]
}

impl Rule {
    /// `None` for a comment, and for what is no pattern and so matches nothing.
    fn parse(text: &str) -> Option<Self> {
        let text = Some(trimmed(text)).filter(|it| !it.starts_with('#'))?;
        let rest = text.strip_prefix('!').unwrap_or(text);
        let body = rest.trim_end_matches('/');
        let mut names = Vec::from_iter((!body.contains('/')).then_some(None));
        for name in body.trim_start_matches('/').split('/') {
            names.push(if name == "**" { None } else { Some(name_pattern(name)?) });
        }
        // At the end, it means all that is inside a folder, and not the folder.
        if matches!(names.last(), Some(None)) {
            names.push(name_pattern("*"));
        }
        let (is_exception, is_for_folders) = (rest.len() < text.len(), body.len() < rest.len());
        Some(Self { names, is_exception, is_for_folders })
    }

    /// For each count of a path's names, whether it matches so many.
    fn matches_by_depth(&self, path: &[&str]) -> Vec<bool> {
        let mut matches = Vec::from_iter((0..=path.len()).map(|depth| depth == 0));
        for pattern in &self.names {
            match pattern {
                None => (1..matches.len()).for_each(|depth| matches[depth] |= matches[depth - 1]),
                Some(pattern) => {
                    for (at, name) in path.iter().enumerate().rev() {
                        matches[at + 1] = matches[at] && pattern.matches(name);
                    }
                    matches[0] = false;
                }
            }
        }
        matches
    }
}

impl Ignore {
    /// Adds one, unless it is there.
    pub fn add(&mut self, pattern: &str) -> Result<()> {
        if self.patterns().any(|known| known == pattern) {
            return Ok(());
        }
        if self.patterns.len() == MOST_PATTERNS || pattern.len() > MOST_PATTERN_BYTES {
            return Err(Malformed(format!(
                "it ignores more than {MOST_PATTERNS} patterns, or one of over {MOST_PATTERN_BYTES} bytes"
            )));
        }
        self.patterns.push((pattern.into(), Rule::parse(pattern)));
        Ok(())
    }

    /// All of them, in order.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        ALWAYS.into_iter().chain(self.patterns.iter().map(|(text, _)| text.as_str()))
    }

    /// Whether a path is left out, by its own name or by that of a folder above it.
    pub fn matches(&self, path: &str, is_folder: bool) -> bool {
        let names = Vec::from_iter(path.split('/'));
        let mut is_ignored = vec![false; names.len()];
        for rule in self.patterns.iter().filter_map(|(_, rule)| rule.as_ref()) {
            let depths = names.len() - usize::from(rule.is_for_folders && !is_folder);
            let matches = rule.matches_by_depth(&names[..depths]);
            (0..depths)
                .filter(|at| matches[at + 1])
                .for_each(|at| is_ignored[at] = !rule.is_exception);
        }
        is_ignored.contains(&true) || names.iter().any(|name| ALWAYS.contains(name))
    }
}
