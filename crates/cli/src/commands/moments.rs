//! `find` and `transcript`.

use std::path::Path;

use anyhow::{Result, bail};
use rushes_engine::{AnalysisKind, Cut, ErrorKind, FoundMoment, Library, Sought, TranscriptFormat};

use super::Context;
use super::string_outs::clock;
use crate::arguments::{Find, Transcript};
use crate::console::{WrongUsage, count, printable};

const HEADINGS: &str = "KIND      SCORE           AT    FRAME     LAST  PATH";

fn row(FoundMoment { moment, path, status, .. }: &FoundMoment) -> String {
    let absence = if *status == "online" { String::new() } else { format!(" ({status})") };
    let quoted =
        |text| format!("  {}", format!("{} [{text}] {}", moment.before, moment.after).trim());
    printable(format_args!(
        "{:9} {:5.3} {:>12} {:>8} {:>8}  {path}{absence}{}",
        if moment.kind == AnalysisKind::Speech { "speech" } else { "pictures" },
        moment.score,
        clock(moment.time_s),
        moment.frame,
        moment.last_frame,
        moment.text.as_ref().map(quoted).unwrap_or_default(),
    ))
}

fn format_named_by(output: &Path) -> Option<TranscriptFormat> {
    output.extension()?.to_str()?.parse().ok()
}

impl Context<'_> {
    pub(super) async fn find(&self, find: Find) -> Result<()> {
        let (text, as_json) = (find.words.join(" "), find.output.json);
        if text.trim().is_empty() {
            bail!(WrongUsage("there is nothing to find. Give a phrase or a description".into()));
        }
        let library = match find.add_to {
            Some(_) => self.open_library().await?,
            None => self.open_library_for_reading().await?,
        };
        library.check_sources_promptly().await?;
        let (query, collection) = (find.query.unwrap_or_default(), find.collection.as_deref());
        let filter = self.narrowed(&library, query, collection).await?;
        if filter.asks_for_proxies() {
            library.check_proxies(None).await?;
        }
        let (sought, limit) =
            (Sought::text(&text, false, filter.clone()), find.limit.unwrap_or(usize::MAX));
        let found = library.find_moments(sought, find.only, 0, limit).await?;
        match found.notice {
            Some(notice) if found.has_failed => bail!(notice),
            Some(notice) => self.console.say(format_args!("warning: {notice}")),
            None => {}
        }
        if found.total == 0 && !as_json {
            self.console.say("No moment fits. Only what `rushes analyse` has been through, and subtitles, are searched.");
        }
        if found.moments.is_empty() {
            return Ok(());
        }
        let lines = match as_json {
            true => {
                found.moments.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?
            }
            false => [HEADINGS.into()].into_iter().chain(found.moments.iter().map(row)).collect(),
        };
        self.console.print(&lines.join("\n"));
        if !as_json {
            let shown = if found.moments.len() < found.total {
                format!("{} of ", found.moments.len())
            } else {
                String::new()
            };
            self.console
                .say(format_args!("{shown}{}.", count(found.total as u64, "moment", "moments")));
        }
        let Some(name) = find.add_to else { return Ok(()) };
        self.add_moments(&library, &name, &library.cuts_of_moments(&found.moments, &filter).await?)
            .await
    }

    async fn add_moments(&self, library: &Library, name: &str, cuts: &[Cut]) -> Result<()> {
        let change = match library.string_out_named(name).await {
            Ok(known) => library.add_to_string_out(known.id, cuts, None).await?,
            Err(error) if error.kind() == ErrorKind::Unknown => {
                library.create_string_out(name, cuts).await?
            }
            Err(error) => return Err(error.into()),
        };
        self.report_change(&change, false)
    }

    pub(super) async fn transcript(
        &self,
        Transcript { file, format, output, force, lines }: Transcript,
    ) -> Result<()> {
        let library = self.open_library_for_reading().await?;
        let transcript = library.transcript(self.find_one_clip(&library, &file).await?.id).await?;
        let (file, warn) =
            (file.display(), |text: String| self.console.say(format_args!("warning: {text}")));
        match (transcript.source, transcript.is_whole, &transcript.foreign) {
            (None, false, _) => bail!("{file}: it has no transcript. Run `rushes analyse` on it"),
            (_, false, _) => {
                warn(format!("{file}: only part of it is transcribed. Run `rushes analyse` on it"))
            }
            (_, true, None) if transcript.words.is_empty() => {
                self.console.say("Nothing is said in it.")
            }
            _ => {}
        }
        if let Some(language) = &transcript.foreign {
            warn(format!("{file}: it has speech in {language}, which the model cannot transcribe"));
        }
        let named = output.as_deref().and_then(format_named_by);
        let text = if lines.json {
            let line = |word| serde_json::to_string(word).map(|line| line + "\n");
            transcript.words.iter().map(line).collect::<Result<String, _>>()?
        } else {
            transcript.write(format.or(named).unwrap_or(TranscriptFormat::Text))
        };
        if let Some(output) = output {
            // Someone may have made them by hand, and the clip's transcript may come from them.
            if !force && named.is_some_and(|it| it != TranscriptFormat::Text) && output.is_file() {
                let output = output.display();
                bail!("{output}: there are subtitles of that name. Choose another, or add --force");
            }
            library.save_export(text.into(), &output).await?;
            let words = count(transcript.words.len() as u64, "word", "words");
            self.console.say(format_args!("{words} in {}.", output.display()));
        } else if let Some(text) = text.strip_suffix('\n') {
            self.console.print(text);
        }
        Ok(())
    }
}
