//! Running `start` at login, as a systemd user unit or a launchd agent.

use std::fs;
use std::path::{Path, PathBuf, absolute};

use etcetera::BaseStrategy;
use itertools::Itertools;
use tagcube_datadir::unless_missing;

use super::folders::{Place, user_folders};
use crate::error::{Error, Invalid};
use crate::private_file::replace;

const UNIT: &str = "tagcube.service";
const AGENT: &str = "org.tagcube.start";
/// The first comment of both files. A file without it is someone's own, and is never replaced or removed.
const MARK: &str = "Written by `tagcube autostart`.";

/// The file that tells the platform's service manager to run `start`.
pub struct Autostart {
    /// Where the service manager looks for it.
    pub file: PathBuf,
    /// Its content.
    pub text: String,
    /// The link that enables a systemd unit.
    link: Option<PathBuf>,
}

impl Autostart {
    /// The paths are absolute, because the service manager has neither this folder nor this environment.
    pub fn new(program: &Path, place: &Place) -> Result<Self, Error> {
        let text = |path: &Path| {
            let text = absolute(path)?.into_os_string().into_string().ok();
            let text = text.filter(|text| !text.contains(char::is_control));
            Ok::<_, Error>(text.ok_or_else(|| Invalid::UnusablePath(path.into()))?)
        };
        let mut command = vec![text(program)?, "start".into(), "--no-open".into()];
        command.push(format!("--config={}", text(&place.config)?));
        command.extend(place.data.as_deref().map(text).transpose()?.map(|data| format!("--data={data}")));
        let folders = user_folders()?;
        if cfg!(target_os = "macos") {
            let file = folders.home_dir().join(format!("Library/LaunchAgents/{AGENT}.plist"));
            Ok(Self { file, text: launchd_agent(&command), link: None })
        } else if cfg!(target_os = "linux") {
            let units = folders.config_dir().join("systemd/user");
            let link = Some(units.join("default.target.wants").join(UNIT));
            Ok(Self { file: units.join(UNIT), text: systemd_unit(&command), link })
        } else {
            Err(Invalid::NoAutostart.into())
        }
    }

    /// Writes and enables the file, which takes effect at the next login.
    pub fn install(&self) -> Result<(), Error> {
        self.remove()?;
        for folder in self.paths().filter_map(|path| path.parent()) {
            fs::create_dir_all(folder).map_err(|error| Error::Write(folder.into(), error))?;
        }
        replace(&self.file, self.text.as_bytes(), None)?;
        #[cfg(unix)]
        if let Some(link) = &self.link {
            std::os::unix::fs::symlink(&self.file, link)
                .map_err(|error| Error::Write(link.clone(), error))?;
        }
        Ok(())
    }

    /// Undoes [`Self::install`], and returns whether there was a file.
    pub fn remove(&self) -> Result<bool, Error> {
        let existed = self.file.exists();
        if existed && !fs::read_to_string(&self.file)?.contains(MARK) {
            return Err(Error::ForeignUnit(self.file.clone()));
        }
        for path in self.paths() {
            unless_missing(fs::remove_file(path)).map_err(|error| Error::Delete(path.clone(), error))?;
        }
        Ok(existed)
    }

    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.link.iter().chain([&self.file])
    }
}

fn systemd_unit(command: &[String]) -> String {
    let quoted =
        |word: &String| format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"));
    // systemd refuses a program whose path has one of these characters, but accepts them in an argument.
    let needs_shell = command.first().is_some_and(|program| program.contains(['"', '\'', '\\']));
    let shell = if needs_shell { "/bin/sh -c 'exec \"$@\"' sh " } else { "" };
    // The colon turns off the expansion of `$NAME`.
    format!(
        "# {MARK}\n[Unit]\nDescription=tagcube, your daily links\n\n[Service]\nExecStart=:{shell}{}\n\
         Restart=on-failure\nRestartSec=60\nNice=10\n\n[Install]\nWantedBy=default.target\n",
        command.iter().map(quoted).join(" ")
    )
}

fn launchd_agent(command: &[String]) -> String {
    let escaped = |word: &String| word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let arguments = command.iter().map(|word| format!("    <string>{}</string>", escaped(word))).join("\n");
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- {MARK} -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{AGENT}</string>
  <key>ProgramArguments</key>
  <array>
{arguments}
  </array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>60</integer>
</dict>
</plist>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_text_in_a_unit_and_in_an_agent() {
        let command = ["/my bin/tagcube", r#"--config=/50% "$HOME" \<&>"#].map(String::from);
        let line = r#"ExecStart=:"/my bin/tagcube" "--config=/50%% \"$HOME\" \\<&>""#;
        assert!(systemd_unit(&command).lines().any(|written| written == line));
        assert!(launchd_agent(&command).contains(r#"<string>--config=/50% "$HOME" \&lt;&amp;&gt;</string>"#));
        let line = r#"ExecStart=:/bin/sh -c 'exec "$@"' sh "/ann's/tagcube""#;
        assert!(systemd_unit(&["/ann's/tagcube".into()]).lines().any(|written| written == line));
    }
}
